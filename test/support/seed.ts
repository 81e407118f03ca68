import fc from "fast-check";

fc.configureGlobal({ seed: 7655, numRuns: 200 });
