import { createHash } from "node:crypto";
import { leftOut } from "./blocks.js";
import { type Content, html, Markup, within } from "./markup.js";
import { FONT, LIGHT } from "./palette.js";
import { enableSaving } from "./save-figure.js";
import { STYLE } from "./style.js";

export interface Section {
  /** In the heading and in the list of contents. */
  title: string;
  body: Content;
}

export interface Page {
  title: string;
  /** What nobody may overlook, such as that the data is simulated. */
  banner: string | null;
  /** Null stands for a section with nothing to show. */
  sections: (Section | null)[];
  footer: Content;
}

/** Leaves room for the rest of the page under 3 MB. */
const SECTIONS_BYTES = 2_850_000;

const SCRIPT = `(${enableSaving})(${JSON.stringify(LIGHT)}, ${JSON.stringify(FONT)})`;

/** The browser may fetch nothing, and may run no script but ours. */
const POLICY = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${createHash("sha256").update(SCRIPT).digest("base64")}'`;

function anchor({ title }: Section): string {
  return title.toLowerCase().replace(/\W+/g, "-");
}

/** One HTML file that needs nothing else. */
export function renderPage({ title, banner, sections, footer }: Page): string {
  const present = sections.filter((section) => section !== null);
  const { drawn, left } = within(SECTIONS_BYTES, present, (section) => {
    return html`<section id="${anchor(section)}"><h2>${section.title}</h2>${section.body}</section>`;
  });
  const links = present
    .slice(0, drawn.length)
    .map((section) => html`<a href="#${anchor(section)}">${section.title}</a>`);
  const page = html`<!doctype html><html lang="en"><head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <link rel="icon" href="data:,">
    <title>${title} · lobscore</title>
    <style>${new Markup(STYLE)}</style>
    </head><body>
    <header>
      <p class="brand">lobscore</p><h1>${title}</h1>${banner && html`<p class="banner">${banner}</p>`}
      <nav aria-label="Sections">${links}</nav>
    </header>
    <main>${drawn}${leftOut(left, "section")}</main>
    <footer>${footer}</footer>
    <script>${new Markup(SCRIPT)}</script>
    </body></html>`;
  return `${page.source}\n`;
}
