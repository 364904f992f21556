import { useState } from "react";
import { useQuery } from "../api.ts";
import { useLabel } from "../overview.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Modal } from "../parts/modal.tsx";
import { Loaded } from "../parts/states.tsx";

/** Marks where a harness was handed the turns that it had not seen, and opens what it was handed. */
export function Handoff({ id, harness }: { id: number; harness: string }) {
  const title = `Handoff to ${useLabel(harness)}`;
  const [isOpen, setOpen] = useState(false);
  return (
    <div className="flex items-center gap-2 text-xs before:flex-1 before:border-line before:border-t after:flex-1 after:border-line after:border-t">
      <Button variant="ghost" onClick={() => setOpen(true)}>
        <Icon name="handoff" className="size-3.5!" />
        {title}
      </Button>
      {isOpen && (
        <Modal title={title} isWide onClose={() => setOpen(false)}>
          <HandoffText id={id} />
        </Modal>
      )}
    </div>
  );
}

function HandoffText({ id }: { id: number }) {
  return (
    <Loaded query={useQuery("handoff", { id })}>
      {(text) => (
        <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-panel p-3 text-xs leading-5">
          {text ?? "This handoff has been taken back."}
        </pre>
      )}
    </Loaded>
  );
}
