/** The series are Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. */
export const LIGHT = {
  paper: "#ffffff",
  card: "#f5f6f8",
  ink: "#1c2128",
  muted: "#59636e",
  rule: "#dfe3e8",
  real: "#7d8590",
  warn: "#9a4a00",
  tint: "#fdf1e3",
  s0: "#0072b2",
  s1: "#d55e00",
  s2: "#009e73",
  s3: "#cc79a7",
  s4: "#e69f00",
  s5: "#56b4e9",
};

export const DARK: typeof LIGHT = {
  paper: "#14171c",
  card: "#1d2229",
  ink: "#e4e8ed",
  muted: "#9ca6b2",
  rule: "#30363f",
  real: "#9099a4",
  warn: "#f2b061",
  tint: "#33281a",
  s0: "#4a9fe0",
  s1: "#f07c2e",
  s2: "#1fbf92",
  s3: "#dd8fba",
  s4: "#f0e442",
  s5: "#a9dcf7",
};

export function colour(name: keyof typeof LIGHT): string {
  return `var(--${name})`;
}

/** A series has a shape as well as a colour, so that it survives a print in grey. */
export interface Look {
  colour: string;
  symbol: keyof typeof SYMBOLS;
}

/** The legend's outline of each of Plot's symbols. */
export const SYMBOLS = {
  circle: "M-3.5,0a3.5,3.5 0 1 0 7,0a3.5,3.5 0 1 0-7,0",
  square: "M-3.2,-3.2h6.4v6.4h-6.4z",
  triangle: "M0,-4.8L4.2,2.6H-4.2z",
  diamond: "M0,-5.5L3.4,0L0,5.5L-3.4,0z",
  cross: "M-4.2,-1.4h2.8v-2.8h2.8v2.8h2.8v2.8h-2.8v2.8h-2.8v-2.8h-2.8z",
  star: "M0,-5.6L1.3,-1.7H5.3L2,0.7L3.3,4.5L0,2.1L-3.3,4.5L-2,0.7L-5.3,-1.7H-1.3z",
};

export const LOOKS: Look[] = (Object.keys(SYMBOLS) as Look["symbol"][]).map((symbol, i) => ({
  colour: `var(--s${i})`,
  symbol,
}));

export const FONT = "Helvetica, Arial, sans-serif";
