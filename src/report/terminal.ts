import { printable } from "../common/words.js";

export interface TextOptions {
  /** Whether to use ANSI colours. Default: false. */
  colour?: boolean;
  /** Columns to wrap at. Default: 80. */
  width?: number;
}

const CODES = { bold: 1, dim: 2, yellow: 33 };
export type Style = keyof typeof CODES;

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;
const GAP = "  ";

/** Terminal columns that the text takes. */
function columns(text: string): number {
  return /^[ -\u02ff–]*$/.test(text) ? text.length : text.replace(/\p{M}/gu, "").replace(WIDE, "  ").length;
}

function padding(text: string, width: number): string {
  return " ".repeat(Math.max(0, width - columns(text)));
}

/** Collects lines for a terminal. All text passes through `printable`, so a name cannot move the cursor. */
export class Terminal {
  private readonly lines: string[] = [];
  private readonly colour: boolean;
  private readonly width: number;

  constructor({ colour = false, width = 80 }: TextOptions) {
    this.colour = colour;
    this.width = width;
  }

  /** Starts a section, after an empty line. */
  heading(text: string, style: Style = "bold"): void {
    if (this.lines.length > 0) this.lines.push("");
    this.paragraph(text, { lead: "", style });
  }

  /** Wraps at spaces. `lead` starts the first line, and the others hang under its end. */
  paragraph(text: string, { lead = GAP, style }: { lead?: string; style?: Style } = {}): void {
    const lines: string[] = [];
    for (const word of printable(text).split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length > 0 && lead.length + columns(longer) <= this.width) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    for (const [i, line] of lines.entries()) this.add((i === 0 ? lead : " ".repeat(lead.length)) + line, style);
  }

  /**
   * Columns stand right, but for the first and those without a heading. A first cell too long for the width gets a
   * line of its own.
   */
  table(header: string[], body: string[][]): void {
    const rows = [header, ...body].map((row) => row.map(printable));
    const widths = header.map((_, column) => Math.max(...rows.map((row) => columns(row[column]))));
    const room = this.width - widths.slice(1).reduce((total, width) => total + GAP.length + width, GAP.length);
    const first = Math.max(0, ...rows.map(([name]) => columns(name)).filter((width) => width <= room));
    for (const [i, [name, ...cells]] of rows.entries()) {
      const style = i === 0 ? "dim" : undefined;
      const fits = columns(name) <= first;
      if (!fits) this.add(GAP + name, style);
      const rest = cells
        .map((cell, column) => {
          const space = padding(cell, widths[column + 1]);
          return GAP + (header[column + 1] ? space + cell : cell + space);
        })
        .join("");
      this.add(GAP + (fits ? name + padding(name, first) : padding("", first)) + rest, style);
    }
  }

  toString(): string {
    return `${this.lines.join("\n")}\n`;
  }

  private add(line: string, style?: Style): void {
    const trimmed = line.trimEnd();
    this.lines.push(this.colour && style ? `\x1b[${CODES[style]}m${trimmed}\x1b[0m` : trimmed);
  }
}
