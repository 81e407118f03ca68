import type { Tone } from "./words.ts";

export const PALETTES = {
  light: {
    page: "#ffffff",
    raised: "#f6f7f9",
    text: "#1b1f27",
    muted: "#5b6472",
    rule: "#e2e5ea",
    line: "#2563eb",
    peak: "#8fb0f5",
    critical: "#b91c1c",
    criticalTint: "#fdecec",
    warning: "#92500a",
    warningTint: "#fdf3dc",
    good: "#166a3a",
    goodTint: "#e5f5ea",
  },
  dark: {
    page: "#181a1f",
    raised: "#22252c",
    text: "#e9ebef",
    muted: "#a2aab8",
    rule: "#333842",
    line: "#78a9ff",
    peak: "#5f7fb8",
    critical: "#ff9a94",
    criticalTint: "#43211f",
    warning: "#f5c265",
    warningTint: "#3b2f15",
    good: "#7fd6a0",
    goodTint: "#183323",
  },
};

export type Palette = typeof PALETTES.light;

/** The colour of a line or a bar. */
export function inkOf(tone: Tone, palette: Palette): string {
  return tone === "neutral" ? palette.line : palette[tone];
}

export const FONT = `Inter, system-ui, -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif`;

/** Without flex and grid, which some mail readers lack, everything falls back to blocks in reading order. */
export const LAYOUT = `
* { box-sizing: border-box }
body { margin: 0; font: 14px/1.45 ${FONT}; overflow-wrap: anywhere }
main { padding: 16px 18px }
h1, h2, h3, p, ul { margin: 0; padding: 0 }
h1 { font-size: 24px; letter-spacing: -.02em }
h2 { font-size: 17px; letter-spacing: -.01em }
h3 { font-size: 14px }
ul { list-style: none }
.bulleted { padding-left: 18px; list-style: disc }
.note { margin-top: 8px }
.detail { display: inline-block }
h3 .small { font-weight: 400 }
.small { font-size: 12.5px }
.spread { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 2px 12px }
.heading { margin-bottom: 10px }
.badge { display: inline-block; padding: 1px 9px; border-radius: 11px; font-size: 12.5px; font-weight: 600 }
.tally { margin-bottom: 8px }
.tally .badge { margin: 0 2px 4px 0 }
.box { margin: 10px 0; padding: 9px 12px; border-radius: 8px }
.box li { margin-top: 2px }
.state { padding: 26px 16px; text-align: center }
.row { padding: 7px 0; border-top: 1px solid }
.labelled { display: grid; grid-template-columns: 96px minmax(0, 1fr); gap: 2px 8px }
.store { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 6fr); gap: 6px 18px; align-items: center }
.store .badge { margin: 4px 0 }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: 12px }
.card { padding: 10px 12px 6px; border: 1px solid; border-radius: 10px }
.figure { font-size: 20px; font-weight: 650; font-variant-numeric: tabular-nums }
.key { margin-right: 12px }
.key i { margin-right: 2px; vertical-align: middle }
.meter, .meter div { height: 8px; border-radius: 4px }
.chart { position: relative }
.readout { position: absolute; z-index: 1; top: calc(100% - 19px); left: 0; right: 0; line-height: 17px }
.readout { padding: 0 6px; border-radius: 4px; text-align: center; pointer-events: none }
svg { display: block; width: 100%; height: auto }
button { margin-top: 8px; padding: 6px 14px; border: 1px solid; border-radius: 8px; font: inherit; cursor: pointer }
.report { max-width: 820px; margin: 0 auto; padding: 28px 20px }
.report section { margin-top: 34px }
.report h2 { margin-bottom: 6px; padding-bottom: 4px; border-bottom: 2px solid; font-size: 19px }
@media (max-width: 520px) {
  main { padding: 12px }
  .store { grid-template-columns: minmax(0, 1fr) }
  .labelled { display: block }
}
@media print {
  * { print-color-adjust: exact; -webkit-print-color-adjust: exact }
  .report { padding: 0 }
  .row, .box { break-inside: avoid }
  .heading, .tally, h3 { break-after: avoid }
}
`;

/** The colours are written out, because mail readers drop CSS variables and a canvas cannot read them. */
export function colours(palette: Palette): string {
  const tones = (["critical", "warning", "good"] as const).map(
    (tone) => `.${tone} { color: ${palette[tone]}; background: ${palette[`${tone}Tint`]} }`,
  );
  // A bar has colours of its own, for when this sheet is dropped, which only `!important` overrides.
  const inks = (["critical", "warning", "neutral"] as const).map(
    (tone) => `.meter .${tone} { background: ${inkOf(tone, palette)} !important }
svg .${tone} { stroke: ${inkOf(tone, palette)} }`,
  );
  return `
body { color: ${palette.text}; background: ${palette.page} }
.muted { color: ${palette.muted} }
.row, .card, button { border-color: ${palette.rule} }
.box, .readout, button { color: ${palette.text}; background: ${palette.raised} }
.box { border: 1px solid ${palette.rule} }
.neutral { color: ${palette.muted}; background: ${palette.raised} }
.meter { background: ${palette.rule} !important }
.key .main { color: ${palette.line} }
.key .peak { color: ${palette.peak} }
svg .grid { stroke: ${palette.rule} }
svg text { fill: ${palette.muted} }
${[...tones, ...inks].join("\n")}
`;
}
