import { spawnSync } from "node:child_process";
import { median } from "../dist/stats/describe.js";

const REPORT_MEMORY = `data:text/javascript,import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS));`;

/** Runs Node with the arguments: the median seconds of the whole process, its peak memory, and its last output. */
export function timeProcess(args, runs = 1, cwd = undefined) {
  let [megabytes, output] = [0, ""];
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", REPORT_MEMORY, ...args], {
      encoding: "utf8",
      maxBuffer: 2 ** 28,
      cwd,
    });
    if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
    megabytes = Math.max(megabytes, Number(/peak (\d+)/.exec(stderr)[1]) / 1024);
    output = stdout;
    return (performance.now() - start) / 1000;
  });
  return { seconds: median(times), megabytes, output };
}
