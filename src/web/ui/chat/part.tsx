import { createElement, memo } from "react";
import type { ToolView } from "../../../harness/events.ts";
import { counted } from "../../../system/text.ts";
import type { Step } from "../../../task/trail.ts";
import type { Part } from "../../live.ts";
import { call } from "../api.ts";
import { Badge } from "../parts/badge.tsx";
import { Code } from "../parts/code.tsx";
import { Fold } from "../parts/fold.tsx";
import { Icon } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Spinner, Ticks } from "../parts/states.tsx";
import { RequestCard } from "./request.tsx";

export const SIGNS = {
  running: <Spinner />,
  done: <Icon name="check" className="text-good" />,
  failed: <Icon name="close" className="text-bad" />,
};

export const RunPart = memo(function RunPart({ run, index, part }: { run: string; index: number; part: Part }) {
  switch (part.kind) {
    case "text":
      return <Markdown text={part.text} />;
    case "tool":
      return <Tool {...part.view} />;
    case "notice":
      return (
        <p className="text-muted text-sm">
          <Ticks text={part.text} />
        </p>
      );
    default:
      return <RequestCard request={part} onAnswer={(answers) => call("answer", { id: run, index, answers })} />;
  }
});

export function Tool({ title, status, output, diff }: ToolView) {
  const summary = (
    <>
      <span role="img" aria-label={status}>
        {SIGNS[status]}
      </span>
      <code className="truncate text-[0.8125rem]" title={title}>
        {title}
      </code>
    </>
  );
  return (
    <Fold summary={summary}>
      {diff && <Code text={withoutHeader(diff)} language="diff" />}
      {output && <Code text={output} />}
      {!diff && !output && <p className="px-3 py-2 text-muted">{status === "running" ? "Running…" : "No output."}</p>}
    </Fold>
  );
}

/** The title names the file, unless there are several. */
function withoutHeader(diff: string): string {
  return diff.match(/^\+\+\+ /gm)?.length === 1 ? diff.slice(Math.max(0, diff.search(/^@@/m))) : diff;
}

/** `hasOutput` says that the turn's tool calls are shown above it. */
export function Trail({ steps, hasOutput }: { steps: Step[]; hasOutput: boolean }) {
  if (steps.length === 0) return null;
  const files = steps.filter(({ kind }) => kind === "file").length;
  const commands = steps.length - files;
  const counts = [
    files > 0 && `${counted(files, "file")} changed`,
    commands > 0 && `${counted(commands, "command")} run`,
  ];
  return (
    <Fold summary={<span className="text-muted">Trail: {counts.filter(Boolean).join(", ")}</span>}>
      {createElement(
        "ul",
        { className: "space-y-1.5 px-3 py-2" },
        ...steps.map((step) => createElement(TrailStep, step)),
      )}
      {!hasOutput && <p className="px-3 pb-2 text-muted text-xs">Relay does not store output or diffs.</p>}
    </Fold>
  );
}

function TrailStep({ kind, text, exitCode }: Step) {
  return (
    <li className="flex items-center gap-2">
      <Icon name={kind === "file" ? "file" : "terminal"} className="text-muted" />
      <code className="wrap-anywhere text-[0.8125rem]">{text}</code>
      {exitCode !== null && <Badge tone={exitCode === 0 ? "plain" : "bad"}>exit {exitCode}</Badge>}
    </li>
  );
}
