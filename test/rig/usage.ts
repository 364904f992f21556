// What a process uses, from Linux's /proc.
import { readdirSync, readFileSync } from "node:fs";

/** Its proportional share of the pages that it maps. */
export function pssMb(pid: number): number {
  return rollup(pid, "Pss");
}

/** The pages that it has written itself. Unlike its share, they do not change as other processes come and go. */
export function anonymousMb(pid: number): number {
  return rollup(pid, "Anonymous");
}

export function descriptorCount(pid: number): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

export function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

function rollup(pid: number, field: string): number {
  const text = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
  return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text)?.[1]) / 1024;
}
