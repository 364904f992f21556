import { watch } from "node:fs";
import { dataPath, makePrivateFolder } from "../system/paths.ts";
import { transact } from "../task/store.ts";
import type { Site } from "./site.ts";

/** Gathers the writes of one moment into one reading. */
const GATHER_MS = 30;

/** Tells the pages what any Relay, this one included, has changed on disk. While nothing changes, nothing runs. */
export function watchDisk({ store, hub, scope }: Site): void {
  const follow = (path: string, onChange: () => void): void => {
    let timer: Timer | undefined;
    const watcher = watch(path, () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        onChange();
      }, GATHER_MS);
    });
    scope.defer(() => {
      watcher.close();
      clearTimeout(timer);
    });
  };
  for (const folder of ["adapters", "artifacts"]) makePrivateFolder(dataPath(folder));
  follow(dataPath("adapters"), () => hub.touch("adapters"));
  follow(dataPath("artifacts"), () => hub.touch("artifacts"));
  follow(`${store.filename}-wal`, () => {
    try {
      // The log is written ahead of the commit, which nothing announces. Taking the write lock waits for that.
      transact(store, () => {});
    } catch {
      // A writer that takes this long will be seen at its next write.
    }
    hub.touch("tasks");
  });
}
