/**
 * Runs in the browser, from its own source text, so it may use nothing outside itself. A figure's button saves its
 * title, legend and panels as one SVG file in plain light colours, laid out alike whatever the screen.
 */
export function enableSaving(palette: Record<string, string>, font: string): void {
  const [MARGIN, GAP, LINE, WIDEST] = [12, 16, 20, 1040];

  function element(name: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): Element {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
    made.append(...children);
    return made;
  }

  function placed(svg: Element, x: number, y: number): Element {
    return element("g", { transform: `translate(${x},${y})` }, ...(svg.cloneNode(true) as Element).children);
  }

  function textWidth(text: string, style: string): number {
    const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
    context.font = `${style} ${font}`;
    return Math.ceil(context.measureText(text).width);
  }

  function compose(figure: HTMLElement): Element {
    const title = figure.dataset.title ?? "";
    const panels = [...figure.querySelectorAll<SVGSVGElement>(".panels > svg")];
    const pitch = panels[0].viewBox.baseVal.width + GAP;
    const columns = Math.min(panels.length, Math.floor((WIDEST + GAP) / pitch));
    let width = Math.max(columns * pitch - GAP, textWidth(title, "bold 14px"));
    const parts = [element("text", { y: 12, "font-size": 14, "font-weight": "bold" }, title)];

    let [x, y] = [0, LINE + 4];
    for (const entry of figure.querySelectorAll(".legend > span")) {
      const label = entry.textContent ?? "";
      const span = 26 + textWidth(label, "12px");
      if (x > 0 && x + span > width) [x, y] = [0, y + LINE];
      parts.push(placed(entry.children[0], x, y), element("text", { x: x + 26, y: y + 10, "font-size": 12 }, label));
      width = Math.max(width, span);
      x += span + GAP;
    }
    y += LINE - 6;
    for (let first = 0; first < panels.length; first += columns) {
      const row = panels.slice(first, first + columns);
      parts.push(...row.map((panel, i) => placed(panel, i * pitch, y + GAP)));
      y += GAP + Math.max(...row.map((panel) => panel.viewBox.baseVal.height));
    }

    const size = { width: width + 2 * MARGIN, height: y + 2 * MARGIN };
    return element(
      "svg",
      { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": font },
      element("title", {}, title),
      element("desc", {}, figure.querySelector("figcaption p")?.textContent ?? ""),
      element("rect", { ...size, fill: palette.paper }),
      element("g", { transform: `translate(${MARGIN},${MARGIN})`, fill: palette.ink }, ...parts),
    );
  }

  /** Drawing programs and LaTeX know no CSS variables. */
  function fixColours(svg: Element): void {
    for (const part of svg.querySelectorAll("*")) {
      for (const paint of ["fill", "stroke"]) {
        const name = part.getAttribute(paint)?.match(/^var\(--(\w+)\)$/)?.[1];
        if (name) part.setAttribute(paint, palette[name]);
      }
    }
  }

  for (const figure of document.querySelectorAll("figure")) {
    const button = figure.querySelector("button") as HTMLButtonElement;
    button.hidden = false;
    button.addEventListener("click", () => {
      const svg = compose(figure);
      fixColours(svg);
      const link = document.createElement("a");
      link.href = URL.createObjectURL(
        new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }),
      );
      link.download = `${figure.dataset.title
        ?.toLowerCase()
        .match(/[\p{L}\d]+/gu)
        ?.join("-")
        .slice(0, 80)}.svg`;
      link.click();
    });
  }
}
