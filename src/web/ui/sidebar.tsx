import { type KeyboardEvent, useState } from "react";
import { type Output, useQuery } from "./api.ts";
import { useValue } from "./cell.ts";
import { Activity } from "./chat/activity.tsx";
import { formatWhen } from "./format.ts";
import { Help } from "./help.tsx";
import { useOverview } from "./overview.ts";
import { Key } from "./parts/badge.tsx";
import { Icon, type IconName } from "./parts/icon.tsx";
import { Loaded } from "./parts/states.tsx";
import { go, linkTo, NEW, place } from "./place.ts";
import { SHORTCUTS } from "./shortcuts.ts";
import { ThemeButton } from "./theme.tsx";

const ROW = "flex rounded-lg px-2.5 py-2 -outline-offset-2 hover:bg-fill aria-[current=page]:bg-fill";

export function Sidebar() {
  const { directory } = useOverview();
  const [query, setQuery] = useState("");
  const found = useQuery("tasks", { query }, "tasks");
  const openFirst = ({ key, nativeEvent }: KeyboardEvent): void => {
    const first = found.data?.query === query && found.data.shown[0];
    if (key === "Enter" && first && !nativeEvent.isComposing) go(["task", first.id]);
  };

  return (
    <nav aria-label="Relay" className="flex h-full flex-col gap-2 bg-panel p-2" onKeyDown={moveFocus}>
      <div className="flex items-center gap-2.5 px-2 pt-1">
        <img src="/icon.svg" alt="" className="size-7" />
        <div className="min-w-0 flex-1 leading-tight">
          <p className="font-semibold">Relay</p>
          <p className="truncate text-muted text-xs" title={directory}>
            {directory}
          </p>
        </div>
        <ThemeButton />
        <Help />
      </div>
      <div className="pt-1">
        <Section icon="plus" label="New task" to={["task", NEW]} />
        <Section icon="plug" label="Adapters" to={["adapters"]} />
        <Section icon="image" label="Artifacts" to={["artifacts"]} />
      </div>
      <label className="flex h-9 shrink-0 items-center gap-2 rounded-lg border bg-card px-2.5 focus-within:border-accent">
        <Icon name="search" className="text-muted" />
        <input
          type="search"
          aria-label="Search tasks"
          placeholder="Search tasks"
          maxLength={1000}
          className="min-w-0 flex-1 outline-none"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={openFirst}
        />
        {!query && <Key keys={SHORTCUTS.search.keys} className="max-md:hidden" />}
      </label>
      <div className="min-h-0 flex-1 overflow-y-auto">
        <Loaded query={found}>{(tasks) => <TaskList {...tasks} />}</Loaded>
      </div>
    </nav>
  );
}

function Section({ icon, label, to }: { icon: IconName; label: string; to: string[] }) {
  const here = useValue(place);
  const isHere = to.every((part, index) => here[index] === part);
  return (
    <a href={linkTo(...to)} aria-current={isHere && "page"} className={`${ROW} items-center gap-2.5 font-medium`}>
      <Icon name={icon} className="text-muted" />
      {label}
    </a>
  );
}

function TaskList({ shown, count, query }: Output<"tasks">) {
  const [, current] = useValue(place);
  const note = "px-2.5 py-2 text-muted";
  if (count === 0) return <p className={note}>{query.trim() ? "No task has these words." : "No tasks yet."}</p>;
  return (
    <>
      {[...Map.groupBy(shown, ({ directory }) => directory)].map(([directory, tasks]) => (
        <section key={directory} className="pb-2">
          <h2 className="truncate px-2.5 py-1.5 font-medium text-muted text-xs" title={directory}>
            {directory.split("/").at(-1)}
          </h2>
          {tasks.map(({ id, title, updatedAt, excerpt }) => (
            <a key={id} href={linkTo("task", id)} aria-current={id === current && "page"} className={`${ROW} flex-col`}>
              <span className="flex items-center gap-2">
                <span className="flex-1 truncate">{title}</span>
                <Activity task={id}>
                  <span className="text-muted text-xs">{formatWhen(updatedAt)}</span>
                </Activity>
              </span>
              {excerpt && <span className="wrap-anywhere line-clamp-2 text-muted text-xs">{excerpt}</span>}
            </a>
          ))}
        </section>
      ))}
      {count > shown.length && (
        <p className={note}>Search to find the other {(count - shown.length).toLocaleString()}.</p>
      )}
    </>
  );
}

/** The arrow keys walk the links and the search field. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("a, input")];
  const index = stops.findIndex((stop) => stop.matches(":focus"));
  if (!step || index < 0) return;
  event.preventDefault();
  stops[index + step]?.focus();
}
