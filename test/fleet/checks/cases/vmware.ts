import { row } from "../../../support/checks.ts";

const vm = (vmware, rest = {}) => ({
  rows: [row("vm", "web", { vmware: { powerState: "POWERED_ON", ...vmware }, ...rest })],
});

export default {
  "vmware.upgrade": [
    ["upgrades that went well pass", vm({ tools: {}, hardware: { upgradeStatus: "SUCCESS" } })],
    [
      "tools that could not be installed are minor",
      vm({ tools: { errorMessage: "no space" } }),
      "info minor: VMware Tools could not be installed: no space",
    ],
    [
      "a failed upgrade of the hardware is minor",
      vm({ hardware: { upgradeStatus: "FAILED" } }),
      "info minor: The upgrade of its virtual hardware failed",
    ],
  ],
};
