// The build gives this to the fleet's code and to the SDK's types in place of zod. They declare some two thousand schemas
// as they load, and start-up uses few of them. Here a schema is built only when something first looks into it, so
// declaring more of them costs next to nothing.
import * as z from "zod";

export * from "zod";

/** The methods that only derive one schema from another. Any other property makes a schema be built. */
const DERIVING = [
  ...["optional", "nullable", "nullish", "default", "catch", "describe", "transform", "refine", "or"],
  ...["extend", "merge", "pick", "omit", "partial", "loose", "strict", "catchall", "int", "min", "max"],
];

class Placeholder {
  #make;
  #built;

  constructor(make) {
    this.#make = make;
  }

  static build(placeholder) {
    placeholder.#built ??= placeholder.#make();
    return placeholder.#built;
  }
}

for (const method of DERIVING) {
  Placeholder.prototype[method] = function (...args) {
    return new Placeholder(() => Placeholder.build(this)[method](...args));
  };
}
Object.setPrototypeOf(
  Placeholder.prototype,
  new Proxy({}, { get: (_, key, placeholder) => buildInPlace(placeholder)[key], has: (_, key) => key === "_zod" }),
);

/**
 * Turns the placeholder into a copy of its schema, as `clone` makes one. It cannot just point to the schema, because
 * zod looks up descriptions and references by identity.
 */
function buildInPlace(placeholder) {
  const built = Placeholder.build(placeholder);
  const { constr, def, parent } = built._zod;
  Object.setPrototypeOf(placeholder, constr.prototype);
  constr.call(placeholder, def);
  placeholder._zod.parent = parent;
  const meta = z.globalRegistry.get(built);
  if (meta) z.globalRegistry.add(placeholder, meta);
  return placeholder;
}

function postponed(builder) {
  return (...args) => new Placeholder(() => builder(...args));
}

export const array = postponed(z.array);
export const boolean = postponed(z.boolean);
export const discriminatedUnion = postponed(z.discriminatedUnion);
export const int = postponed(z.int);
export const intersection = postponed(z.intersection);
export const literal = postponed(z.literal);
export const looseObject = postponed(z.looseObject);
export const number = postponed(z.number);
export const object = postponed(z.object);
export const optional = postponed(z.optional);
export const preprocess = postponed(z.preprocess);
export const record = postponed(z.record);
export const string = postponed(z.string);
export const union = postponed(z.union);
export const unknown = postponed(z.unknown);
const enumOf = postponed(z.enum);

export { enumOf as enum };
