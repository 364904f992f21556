import * as Dialog from "@radix-ui/react-dialog";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button.tsx";

interface Props {
  title: string;
  isWide?: boolean;
  onClose(): void;
  children: ReactNode;
}

export function Modal({ title, isWide = false, onClose, children }: Props) {
  const [opener] = useState(document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        {/* Radix's own overlay adds a style element, which the content security policy refuses. */}
        <div className="fixed inset-0 z-30 flex items-center justify-center bg-black/50 p-3 text-sm">
          <Dialog.Content
            aria-describedby={undefined}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={`relative max-h-full w-full space-y-4 overflow-y-auto rounded-2xl border bg-card p-5 shadow-xl ${isWide ? "max-w-4xl" : "max-w-md"}`}
          >
            <Dialog.Title className="wrap-anywhere pr-8 font-semibold text-base">{title}</Dialog.Title>
            {children}
            <IconButton icon="close" label="Close" className="absolute top-4 right-4" onClick={onClose} />
          </Dialog.Content>
        </div>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
