import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of every package that has a file among a bundle's `inputs`. */
export function thirdPartyLicences(root, inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const sections = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(join(root, folder, file), "utf8");
    const { name, version, license, author } = JSON.parse(read("package.json"));
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file
      ? read(file).trim()
      : `By ${author?.name ?? author}. The package states its licence in package.json, and ships no text.`;
    return `${name} ${version} (${license})\n\n${text}\n`;
  });
  return sections.join(`\n${"-".repeat(80)}\n\n`);
}
