import { watch } from "node:fs";
import { dataPath, makePrivateFolder } from "../system/paths.ts";
import { transact } from "../task/store.ts";
import type { Site } from "./site.ts";

/** Gathers the writes of one moment into one reading. */
const GATHER_MS = 30;
/** A Relay removes its record just before it ends, and its lock lapses only then. */
const EXIT_MS = 500;

/** Tells the pages what any Relay, this one included, has changed on disk. While nothing changes, nothing runs. */
export function watchDisk({ store, hub, scope }: Site): void {
  const follow = (path: string, delay: number, onChange: () => void): void => {
    let timer: Timer | undefined;
    const watcher = watch(path, () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        onChange();
      }, delay);
    });
    scope.defer(() => {
      watcher.close();
      clearTimeout(timer);
    });
  };
  for (const folder of ["runs", "adapters", "artifacts"]) makePrivateFolder(dataPath(folder));
  follow(dataPath("runs"), EXIT_MS, () => hub.touch("tasks"));
  follow(dataPath("adapters"), GATHER_MS, () => hub.touch("adapters"));
  follow(dataPath("artifacts"), GATHER_MS, () => hub.touch("artifacts"));
  follow(`${store.filename}-wal`, GATHER_MS, () => {
    try {
      // The log is written ahead of the commit, which nothing announces. Taking the write lock waits for that.
      transact(store, () => {});
    } catch {
      // A writer that takes this long will be seen at its next write.
    }
    hub.touch("tasks");
  });
}
