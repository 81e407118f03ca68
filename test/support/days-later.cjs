// Preloaded into the built program, so that it runs at the date of the test that started it.
require("./prompt-stream.cjs");

const realNow = Date.now;
const ahead = Number(process.env.TEST_DATE) - realNow();
Date.now = () => realNow() + ahead;
