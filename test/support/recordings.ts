import { existsSync, readdirSync, readFileSync } from "node:fs";

const folder = new URL("../../../shared/pulse/", import.meta.url);
export const hasRecordings = existsSync(folder);

export const sharedText = (path) => readFileSync(new URL(path, folder), "utf8");
export const sharedJson = (path) => JSON.parse(sharedText(path));
export const recording = (name) => sharedJson(`exchanges/${name}.json`);
export const recordedBody = (name) => JSON.parse(recording(name).response.body);
export const recordingNames = () =>
  hasRecordings ? readdirSync(new URL("exchanges", folder)).map((file) => file.replace(/\.json$/, "")) : [];

/** Answers with a recording. Its body is stored decoded, so the headers about framing no longer hold. */
export function replay(response, name) {
  const { status, headers, body } = recording(name).response;
  const kept = Object.entries(headers).filter(
    ([header]) => !/^(content-(length|encoding)|transfer-encoding|date|connection)$/i.test(header),
  );
  response.writeHead(status, Object.fromEntries(kept)).end(body ?? undefined);
}
