import { storedCell, useValue } from "./cell.ts";
import { IconButton } from "./parts/button.tsx";

const NEXT = { system: "light", light: "dark", dark: "system" } as const;

const theme = storedCell<keyof typeof NEXT>(localStorage, "theme", "system");
const apply = (): void => document.documentElement.setAttribute("data-theme", theme.value);
theme.subscribe(apply);
apply();

export function ThemeButton() {
  const name = useValue(theme);
  return <IconButton icon={name} label={`Theme: ${name}`} onClick={() => theme.set(NEXT[name])} />;
}
