import { useState } from "react";
import { call, type Output, useAction, useQuery } from "../api.ts";
import { Button } from "../parts/button.tsx";
import { Code } from "../parts/code.tsx";
import { Fold } from "../parts/fold.tsx";
import { Page, Section } from "../parts/page.tsx";
import { Loaded, Problem, Spinner, Ticks } from "../parts/states.tsx";
import { Enabled, Status } from "./status.tsx";
import { ToolForm } from "./tool-form.tsx";
import { ToolName } from "./tool-name.tsx";

export type AdapterDetail = Output<"adapter">;

const HEALTH = {
  enabled: "Its files are the ones that passed the check.",
  disabled: "It is not served. Enable it to try its tools.",
  edited: "Its files have been edited, so it is not served until they pass the check.",
};

export function Adapter({ name }: { name: string }) {
  return <Loaded query={useQuery("adapter", { name }, "adapters")}>{(adapter) => <Detail {...adapter} />}</Loaded>;
}

function Detail({ manifest, status, isShipped, tools, permissions, schemas, settings, allowed, log }: AdapterDetail) {
  const { name } = manifest;
  const actions = (
    <div className="flex flex-wrap items-center gap-2 pt-1">
      <Status status={status} isShipped={isShipped} />
      <Enabled name={name} status={status} />
    </div>
  );
  return (
    <Page title={name} lead={manifest.description} actions={actions}>
      <Section title="Tools">
        {tools.map((tool) => (
          <Fold key={tool.name} summary={<ToolName {...tool} />}>
            <ToolForm adapter={name} tool={tool} schema={schemas[tool.name]} isServed={status === "enabled"} />
          </Fold>
        ))}
      </Section>
      <Section title="It may">
        <ul className="list-disc space-y-1 pl-5 marker:text-muted">
          {permissions.length === 0 && <li>Reach nothing outside its sandbox.</li>}
          {[...permissions, ...allowed.map((action) => `Do ${action} without asking.`)].map((sentence) => (
            <li key={sentence}>{sentence}</li>
          ))}
        </ul>
      </Section>
      {Object.keys(manifest.settings).length > 0 && (
        <Section title="Settings">
          <dl className="divide-y rounded-lg border">
            {Object.entries(manifest.settings).map(([key, { description }]) => (
              <div key={key} className="wrap-anywhere px-3 py-2">
                <dt className="font-mono text-[0.8125rem]">
                  {key} = {JSON.stringify(settings[key]) ?? "unset"}
                </dt>
                <dd className="text-muted">{description}</dd>
              </div>
            ))}
          </dl>
          <p className="text-muted">
            <Ticks text={`Change one with \`relay adapter set ${name} SETTING VALUE\`.`} />
          </p>
        </Section>
      )}
      <Health name={name} summary={HEALTH[status]} />
      <Section title="Log">
        {log.length === 0 ? (
          <p className="text-muted">It has logged nothing yet.</p>
        ) : (
          <div className="overflow-hidden rounded-lg border">
            <Code text={log.toReversed().join("\n")} />
          </div>
        )}
      </Section>
    </Page>
  );
}

function Health({ name, summary }: { name: string; summary: string }) {
  const { run, isBusy, error } = useAction();
  const [report, setReport] = useState<Output<"check">>();
  const check = async (): Promise<void> => {
    setReport(undefined);
    setReport(await call("check", { name }));
  };
  return (
    <Section title="Health">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p role="status" className="text-muted">
          {report?.problems.length === 0 ? "It has just passed its check." : summary}
        </p>
        <Button disabled={isBusy} onClick={() => run(check)}>
          {isBusy && <Spinner />}
          Run the check
        </Button>
      </div>
      <Problem text={error ?? report?.problems.join("\n")} />
      {report?.warnings.map((warning) => (
        <p key={warning} className="text-warn">
          Not tried against the application: {warning}
        </p>
      ))}
    </Section>
  );
}
