import { messageOf } from "../../system/errors.ts";
import { describeChord } from "../../terminal/chord.ts";
import { readSettings, type Stored, settingIn, settingsPath, unknownKeys } from "../settings/file.ts";
import { type Setting, settings, switchKey } from "../settings/schema.ts";
import type { Finding } from "./finding.ts";

/** What each takes by default, and the variable that shows Relay to be inside it. */
const MULTIPLEXERS = [
  { name: "Zellij", variable: "ZELLIJ", keys: /^(?:Ctrl\+[BGHNOPQST]|Alt\+[FHIJKLNOP=+[\]-])$/ },
  { name: "tmux", variable: "TMUX", keys: /^Ctrl\+B$/ },
  { name: "GNU Screen", variable: "STY", keys: /^Ctrl\+[AQS]$/ },
];

export function checkSettings(): Finding[] {
  try {
    const stored = readSettings();
    const findings = [
      ...settings.flatMap((setting) => checkSetting(stored, setting)),
      ...unknownKeys(stored).map((key) =>
        finding("warning", `"${key}" in ${settingsPath()} is not a setting. Remove it, or see \`relay config\`.`),
      ),
    ];
    return findings.length > 0 ? findings : [finding("ok", settingsPath())];
  } catch (error) {
    return [finding("problem", messageOf(error))];
  }
}

function checkSetting(stored: Stored, setting: Setting): Finding[] {
  try {
    const caveat = setting.caveat(settingIn(stored, setting));
    const warnings = [caveat && `${caveat} \`relay config set ${setting.name}\` changes it.`];
    if (setting === switchKey) warnings.push(...rivalsForKey(stored));
    return warnings.flatMap((text) => (text ? finding("warning", text) : []));
  } catch (error) {
    return [finding("problem", messageOf(error))];
  }
}

function rivalsForKey(stored: Stored): string[] {
  const chord = settingIn(stored, switchKey);
  const key = chord ? describeChord(chord) : "";
  // Zellij sets its variable to 0.
  return MULTIPLEXERS.filter(({ variable, keys }) => variable in process.env && keys.test(key)).map(
    ({ name }) => `${name} takes ${key} before Relay sees it. Use F6, or run \`relay config set switch-key f7\`.`,
  );
}

function finding(status: Finding["status"], text: string): Finding {
  return { subject: "settings", status, text };
}
