import type { FormEvent } from "react";
import type { Manifest, Settings } from "../../../adapter/manifest.ts";
import { call, useAction } from "../api.ts";
import { Button } from "../parts/button.tsx";
import { Field } from "../parts/field.tsx";
import { Problem } from "../parts/states.tsx";

type Setting = Manifest["settings"][string];

interface Props {
  adapter: string;
  name: string;
  setting: Setting;
  /** The server never gives out a secret, only that it is set. */
  value: Settings[string] | undefined;
}

export function SettingForm({ adapter, name, setting, value }: Props) {
  const { run, error, isBusy } = useAction();
  const save = (value?: Settings[string]): void => run(() => call("setting", { name: adapter, key: name, value }));
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    save(parse(setting, `${new FormData(event.currentTarget).get("value")}`));
    if (setting.secret) event.currentTarget.reset();
  };
  const text = [value ?? []].flat().join("\n");
  const shared = { name: "value", required: true, defaultValue: setting.secret ? "" : text };
  return (
    <form aria-label={name} className="space-y-2" onSubmit={submit}>
      <Field label={name} hint={`${setting.description}${setting.type === "list" ? " One on each line." : ""}`}>
        {(control) => (
          <div key={text} className="flex items-start gap-2">
            {setting.type === "list" ? (
              <textarea {...control} {...shared} rows={2} placeholder={text} />
            ) : setting.type === "boolean" ? (
              <select {...control} {...shared}>
                <option>false</option>
                <option>true</option>
              </select>
            ) : (
              <input
                {...control}
                {...shared}
                type={setting.secret ? "password" : setting.type === "number" ? "number" : "text"}
                step="any"
                autoComplete="off"
                placeholder={text || "unset"}
              />
            )}
            <Button type="submit" disabled={isBusy}>
              Save
            </Button>
            <Button variant="ghost" onClick={() => save()}>
              Reset
            </Button>
          </div>
        )}
      </Field>
      <Problem text={error} />
    </form>
  );
}

function parse({ type }: Setting, text: string): Settings[string] {
  if (type === "list") return text.split("\n").filter(Boolean);
  if (type === "boolean") return text === "true";
  return type === "number" ? Number(text) : text;
}
