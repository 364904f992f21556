import { type ReactNode, useState } from "react";
import { Icon } from "./icon.tsx";

interface Props {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** What is inside is rendered only while it is open. */
export function Fold({ summary, startsOpen = false, children }: Props) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details
      open={isOpen}
      className="overflow-hidden rounded-lg border text-sm"
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary className="-outline-offset-2 flex cursor-pointer list-none items-center gap-2 rounded-lg px-3 py-2 hover:bg-panel">
        {summary}
        <Icon
          name="chevron"
          className={`ml-auto size-3.5! text-muted transition-transform ${isOpen ? "rotate-90" : ""}`}
        />
      </summary>
      {isOpen && <div className="border-t">{children}</div>}
    </details>
  );
}
