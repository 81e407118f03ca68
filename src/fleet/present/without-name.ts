// A person's row begins with its resource's name, which Pulse's own messages repeat. This is for those alone.

const KIND = /\b(container|datastore|disk|host|node|pod|pool|service|storage|vm)$/i;

/** Takes a row's own name out of how Pulse begins a message: "web has stopped", or "Docker container 'web' is unhealthy". */
export function withoutName(message: string, name: string): string {
  return afterName(message, name) ?? withKindOnly(message, name) ?? message;
}

/** The rest of a message that begins with the name. */
function afterName(message: string, name: string): string | undefined {
  if (!message.startsWith(name)) return undefined;
  const [, mark, rest] = /^(: | - | )(.+)$/s.exec(message.slice(name.length)) ?? [];
  // In the row of a guest that is named Backup, "Backup failed" does not begin with its name.
  const mayBeWord = /^[A-Z][a-z]+$/.test(name) && mark === " " && !/^(is|has) /.test(rest ?? "");
  return mayBeWord ? undefined : rest;
}

/** Drops the name where it follows the few words that say what kind of thing it is, as in "ZFS pool tank is full". */
function withKindOnly(message: string, name: string): string | undefined {
  for (const quote of ["'", '"', ""]) {
    const mention = ` ${quote}${name}${quote} `;
    const [kind = "", rest] = message.split(mention);
    if (rest === undefined || !/^(\w+ ){0,2}\w+$/.test(kind)) continue;
    // Without quotes the name could be any word of the sentence, so more is asked of its neighbours.
    const isName = quote ? !/\b(of|on|for|to|in|from)$/.test(kind) : KIND.test(kind) && /^(is|has) /.test(rest);
    if (isName) return message.replace(mention, " ");
  }
  return undefined;
}
