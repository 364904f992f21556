import { RelayError } from "../../system/errors.ts";
import { type AdapterRecord, adapterPath, isEdited } from "../records.ts";
import { AdapterProcess } from "./process.ts";
import type { TurnRunner } from "./services.ts";

/** Starts an installed adapter, if its files are still the ones that passed. */
export async function startInstalled(record: AdapterRecord, runTurn: TurnRunner): Promise<AdapterProcess> {
  const { name } = record.manifest;
  if (isEdited(record)) {
    throw new RelayError(
      `The files of ${name} have changed since it passed its check.`,
      `A person can run \`relay adapter ${record.isShipped ? "enable" : "test"} ${name}\` to serve it again.`,
    );
  }
  return AdapterProcess.start(record, { runTurn, stateFolder: adapterPath(name, "state") });
}
