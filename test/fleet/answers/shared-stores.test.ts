import { expect, test } from "vitest";
import { makerOf, startFleetOf } from "../../support/platforms.ts";

async function askOfCluster(tool, args) {
  const parent = makerOf("agent")("online", { proxmox: { instance: "lab", nodeName: "pve1" } })("pve1");
  const store = (name, instance, storage, rest = {}) =>
    makerOf("storage")(
      "online",
      { proxmox: { instance, nodeName: rest.parent ? "pve1" : "cluster" }, storage },
      { usage: { disk: 40 }, ...rest },
    )(name);
  const { ask } = await startFleetOf([
    parent,
    store("local", "lab", {}, { parent }),
    store("nfs", "lab", { shared: true, nodes: ["pve1", "pve2"] }),
    store("of pve2", "lab", { shared: true, nodes: ["pve2"] }),
    store("of another cluster", "far", { shared: true, nodes: ["pve1"] }),
  ]);
  return ask(tool, args);
}

const namesOf = (rows) => rows.map(({ name }) => name).sort();

test("a node's stores include those that it shares", async () => {
  const { resources } = await askOfCluster("find_resources", { parent: "pve1", type: "storage" });
  expect(namesOf(resources)).toEqual(["local", "nfs"]);
});

test("so do its children", async () => {
  const { children } = await askOfCluster("get_resource", { resourceId: "pve1" });
  expect(children.names.sort()).toEqual(["local", "nfs"]);
});

test("so does its forecast", async () => {
  const { stores } = await askOfCluster("forecast_storage", { resourceId: "pve1" });
  expect(namesOf(stores)).toEqual(["local", "nfs", "pve1"]);
});
