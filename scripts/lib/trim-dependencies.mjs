export const trimDependencies = { name: "trim-dependencies", setup() {} };
