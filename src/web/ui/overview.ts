import { createContext, use } from "react";
import type { Output } from "./api.ts";

export const OverviewContext = createContext<Output<"overview"> | undefined>(undefined);

export function useOverview(): Output<"overview"> {
  const overview = use(OverviewContext);
  if (!overview) throw new Error("The overview has not been read yet.");
  return overview;
}

/** A stored turn may name a harness that this Relay does not have. */
export function useLabel(harness: string): string {
  return useOverview().harnesses.find(({ name }) => name === harness)?.label ?? harness;
}
