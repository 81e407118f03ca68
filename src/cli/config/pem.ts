// OpenSSL passes over PEM that is not laid out exactly, and Node does not say so. So it is laid out anew here.

const BLOCK = /---\s*BEGIN\s+([A-Z\d\s]+?)\s*-{3,}((?:(?!-{3}).)*)(-{3,}\s*END)?/gs;
/** A certificate in DER is an ASN.1 sequence whose length takes two bytes. */
const DER_START = Buffer.from([0x30, 0x82]);

interface Block {
  label: string;
  /** `undefined` if the block is cut short. */
  pem: string | undefined;
}

/**
 * Finds the PEM blocks in a file, however it was saved: indented, quoted, on one line, with `\n` written out, in
 * UTF-16, or in base64 as Kubernetes shows it. A certificate may also be in DER, or lack its first and last line.
 */
export function readBlocks(file: Buffer): Block[] {
  const blocks = blocksIn(file);
  return blocks.length > 0 ? blocks : blocksIn(Buffer.from(base64In(asAscii(file)), "base64"));
}

function blocksIn(file: Buffer): Block[] {
  if (file.subarray(0, DER_START.length).equals(DER_START))
    return [{ label: "CERTIFICATE", pem: layOut("CERTIFICATE", file.toString("base64")) }];
  return [...asAscii(file).matchAll(BLOCK)].map(([, words = "", body = "", end]) => {
    const label = words.replace(/\s+/g, " ");
    return { label, pem: end && layOut(label, base64In(body)) };
  });
}

/** PEM is ASCII, so dropping the zero bytes is enough to read UTF-16 in either byte order. */
function asAscii(file: Buffer): string {
  return file
    .toString("latin1")
    .replace(/\0/g, "")
    .replace(/\\+[rn]/g, "\n");
}

function base64In(text: string): string {
  return text.replace(/[^\w+/=]/g, "");
}

function layOut(label: string, base64: string): string {
  return `-----BEGIN ${label}-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}
