// The calls that answer each of an operator's questions on the three recorded fleets. A call that is just "more"
// reads the next page of the one before. The contract tests check the answers, and the benchmark counts the cost.
const attention = (resourceId) => ["get_attention", { resourceId }];
const backups = (resourceId) => ["get_backup_status", { resourceId }];
const resource = (resourceId) => ["get_resource", { resourceId }];
const diagnose = (resourceId) => ["diagnose", { resourceId }];
const impact = (resourceId) => ["assess_impact", { resourceId }];
const find = (args) => ["find_resources", args];

export const QUESTIONS = {
  homelab: {
    "1 What is wrong?": [attention(), "more"],
    "2 Is nas all right?": [attention("nas")],
    "3 Anything wrong on north-1?": [attention("north-1")],
    "4 Is Pulse collecting?": [attention()],
    "5 Did the backups run?": [backups()],
    "6 Which guests have no backup?": [backups()],
    "7 How is VM 101? And 120?": [resource("VM 101"), find({ query: "120" })],
    "8 How full is router's disk?": [["get_metrics", { resourceId: "router", metrics: ["disk"] }]],
    "9 Which filesystem is fullest?": [find({ sortBy: "disk", limit: 3 })],
    "10 Which containers are unhealthy?": [find({ type: "containers", status: "unhealthy" })],
    "11 Which store fills first?": [["forecast_storage", {}]],
    "12 Which hosts have updates?": [find({ type: "host", has: "updates" })],
    "13 What is hottest?": [find({ sortBy: "temperature", limit: 3 })],
    "14 What is tagged web?": [find({ tag: "web" })],
    "15 Any forgotten snapshots?": [backups()],
    "16 What flaps?": [["get_history", {}]],
    "17 What is proxy's address?": [resource("proxy")],
  },
  datacentre: {
    "18 What is wrong?": [attention(), "more"],
    "19 Is west-c-service-pool all right?": [attention("west-c-service-pool")],
    "20 Anything wrong on Ops Services 01?": [attention("Ops Services 01")],
    "21 What is down?": [find({ status: "down" })],
    "22 Which backups failed last night?": [backups()],
    "23 Which guests have no backup?": [backups()],
    "24 Did West Production A's backups run?": [backups("West Production A")],
    "25 Any filesystem over 90%?": [find({ type: "host", sortBy: "disk", limit: 5 })],
    "26 Find pve3, and VMID 115": [find({ query: "pve3" }), find({ query: "VMID 115" })],
    "27 How loaded is the pod?": [["get_metrics", { resourceId: "checkout-api-6c746d5bcf-c7z2p", range: "24h" }]],
    "28 Which pools are degraded?": [find({ type: "pool", status: "degraded" })],
    "29 Why is Ceph warning?": [resource("Mock Cluster 1 Ceph")],
    "30 Why is the pod not running?": [resource("cron-nightly-backfill-28918234")],
    "31 Which workloads lack replicas?": [find({ type: "workload", status: "degraded" })],
    "32 Which images have updates?": [find({ type: "container", has: "updates" })],
    "33 What uses analytics-vsan?": [resource("analytics-vsan")],
    "34 What runs on West Production A, and where is there room?": [
      find({ parent: "West Production A", type: "guest" }),
      find({ type: "node", sortBy: "freeMemory", limit: 3 }),
    ],
    "35 When was checkout-web-01 last backed up?": [backups("checkout-web-01")],
    "36 What changed in a day? In a week?": [
      ["get_history", { since: "24h" }],
      ["get_history", { since: "7d" }],
    ],
    "37 Was anyone told of the faulted disk?": [resource("west-c-service-pool")],
    "38 Which guest idled most this week?": [find({ type: "guest", sortBy: "idle", limit: 3 })],
    "39 Is anything wrong in the cluster Production West?": [attention("Production West")],
    "40 Is TrueNAS's replication all right?": [backups("truenas-main")],
  },
  office: {
    "41 Why was the CRM crawling this morning?": [diagnose("crm")],
    "42 Why is the ERP sluggish every night?": [diagnose("erp-app")],
    "43 Is anything heading for trouble?": [attention()],
    "44 Invoices are not being scanned. What is wrong?": [attention()],
    "45 Why does mail feel slow?": [diagnose("mail")],
    "46 Which of this week's alerts mattered?": [["get_history", { since: "7d" }]],
    "47 Is there a real problem that raises no alert?": [attention()],
    "48 Is it safe to reboot pve3?": [impact("pve3")],
    "49 Can I reboot pve2?": [impact("pve2")],
    "50 Have we promised more memory than we have?": [resource("office")],
    "51 Is cctv causing problems?": [diagnose("cctv")],
    "52 How is printsrv, and is everything else all right?": [resource("printsrv"), attention()],
  },
};

/** Makes a question's calls through `call(tool, args)`, which gives a result's body. */
export async function ask(calls, call) {
  const bodies = [];
  for (const [index, step] of calls.entries()) {
    const [tool, args] = step === "more" ? [calls[index - 1][0], { cursor: bodies.at(-1).page.nextCursor }] : step;
    bodies.push(await call(tool, args));
  }
  return bodies;
}
