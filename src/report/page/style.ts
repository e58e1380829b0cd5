import { DARK, FONT, LIGHT } from "./palette.js";

function variables(palette: typeof LIGHT): string {
  return Object.entries(palette)
    .map(([name, value]) => `--${name}:${value}`)
    .join(";");
}

export const STYLE = `
:root { ${variables(LIGHT)}; color-scheme: light }
@media screen and (prefers-color-scheme: dark) { :root { ${variables(DARK)}; color-scheme: dark } }
* { box-sizing: border-box }
body { max-width: 1104px; margin: 0 auto; padding: 40px clamp(16px, 4vw, 32px) 64px; background: var(--paper);
  color: var(--ink); font: 15px/1.55 ${FONT};
  overflow-wrap: anywhere }
:focus-visible, label:has(:focus-visible) { outline: 2px solid var(--s0); outline-offset: 2px }
h1, h2, h3 { margin: 0; line-height: 1.25; font-weight: 600 }
h1 { font-size: clamp(22px, 4vw, 28px); letter-spacing: -0.01em }
h2 { margin-bottom: 14px; font-size: 20px }
h3 { font-size: 15px }
section > h3 { margin-top: 24px }
p, ul { max-width: 100ch; margin: 8px 0 }
ul { padding-left: 20px }
li { margin: 4px 0 }
small, .aside, dt, nav a, footer, figcaption p { color: var(--muted) }
small { display: block; font-size: 12px; font-weight: 400; line-height: 1.4 }
.aside, footer, figcaption p, summary { font-size: 13.5px }
.aside { max-width: none }
.brand { margin: 0 0 6px; color: var(--muted); font-size: 13px; font-weight: 600; letter-spacing: 0.04em }
.banner { width: fit-content; margin-top: 12px; padding: 3px 10px; border-radius: 6px; background: var(--tint);
  color: var(--warn); font-size: 13.5px }
.lead { max-width: 76ch; font-size: 18px; line-height: 1.45 }
.warn { color: var(--warn); font-weight: 600 }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin-top: 16px; font-size: 13.5px }
nav a { padding: 2px 0; text-decoration: none }
nav a:hover { color: var(--ink); text-decoration: underline }
section, footer { margin-top: 36px; padding-top: 26px; border-top: 1px solid var(--rule) }
section:first-child { margin-top: 16px }

.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 400px), 1fr)); gap: 14px;
  margin-top: 18px }
.cards article { padding: 16px 18px; border-radius: 8px; background: var(--card); font-size: 14px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 16px; margin: 8px 0 0; font-size: 13.5px }
dd { margin: 0 }
.key { width: 20px; height: 12px; margin-right: 6px; vertical-align: -1px }

.scroll { position: relative; margin: 10px 0; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums;
  overflow-wrap: normal }
th, td { padding: 8px 12px; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline }
tr > :first-child { min-width: 19ch; max-width: 44ch; padding-left: 0; overflow-wrap: anywhere }
thead th { border-color: var(--real); color: var(--muted); font-size: 13px; font-weight: 500 }
tbody th { font-weight: 500 }
.numbers tr > :not(:first-child) { text-align: right; white-space: nowrap }
.words td { min-width: 22ch; overflow-wrap: anywhere }
td:has(> mark) { background: var(--tint) }
td p { margin: 0 0 4px }
mark { background: none; color: var(--warn); font-weight: 600 }
.rank { float: left; margin-left: -26px; color: var(--muted) }
tr > th:has(.rank) { padding-left: 26px }
details { margin: 12px 0 }
summary { width: fit-content; color: var(--muted); cursor: pointer }

.tabs { display: flex; flex-wrap: wrap; gap: 6px }
.tabs > label { position: relative; padding: 4px 12px; border: 1px solid var(--rule); border-radius: 6px;
  color: var(--muted); font-size: 14px; cursor: pointer }
.tabs input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: inherit }
.tabs > label:has(:checked) { border-color: var(--ink); background: var(--card); color: var(--ink) }
.view { display: none; order: 1; width: 100% }
label:has(:checked) + .view { display: block }

figure { margin: 30px 0 0 }
h2 + figure, .view > figure:first-child { margin-top: 16px }
figcaption { display: grid; grid-template-columns: 1fr auto; gap: 0 16px; align-items: baseline }
figcaption p { grid-column: 1 / -1; margin: 2px 0 0; max-width: none }
button { padding: 3px 10px; border: 1px solid var(--rule); border-radius: 6px; background: none; color: var(--muted);
  font: inherit; font-size: 12.5px; cursor: pointer }
button:hover { border-color: var(--muted); color: var(--ink) }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 8px 0 14px; font-size: 13px }
.panels { display: grid; gap: 18px 16px;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, calc(var(--width) * 0.83)), 1fr)) }
.panels > svg { width: 100%; max-width: calc(var(--width) * 1.25); height: auto; overflow: visible }

@media (max-width: 480px) { dl { grid-template-columns: 1fr; gap: 0 } dd { margin-bottom: 6px } }
@media print {
  nav, button, .tabs > label { display: none }
  .view { display: block }
  .panels > svg, tr, article { break-inside: avoid }
  h2, figcaption, .legend { break-after: avoid }
}`;
