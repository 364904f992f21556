import { useEffect, useState } from "react";
import type { Artifact } from "../../adapter/artifacts.ts";
import { problemOf, request, useAction, useQuery } from "./api.ts";
import { formatSize, formatWhen } from "./format.ts";
import { Button, IconButton } from "./parts/button.tsx";
import { Icon } from "./parts/icon.tsx";
import { Modal } from "./parts/modal.tsx";
import { Page } from "./parts/page.tsx";
import { Empty, Loaded, Problem, Spinner } from "./parts/states.tsx";
import { addToDraft, go, lastTask, NEW } from "./place.ts";

const PAGE_SIZE = 24;
const DOWNLOAD_MS = 60_000;
const MOST_MEDIA_BYTES = 50 * 2 ** 20;
const MOST_TEXT_BYTES = 50_000;
/** SVG can hold a script, so it is shown as text. */
const MEDIA = /^(image(?=\/(?:png|jpeg|gif|webp|avif)$)|audio|video)\//;
const TEXT = /^text\/|\b(?:json|xml|yaml|toml)\b/;

export function Artifacts() {
  const query = useQuery("artifacts", {}, "artifacts");
  const [count, setCount] = useState(PAGE_SIZE);
  const [opened, setOpened] = useState<Artifact>();
  return (
    <Page title="Artifacts" lead="What adapters have captured. Hand one to a prompt, and the agent can open it.">
      <Loaded query={query}>
        {(artifacts) => (
          <>
            {artifacts.length === 0 && (
              <Empty icon="image" title="No artifacts yet">
                Screenshots, recordings and files appear here as soon as an adapter captures them.
              </Empty>
            )}
            <ul className="grid grid-cols-[repeat(auto-fill,minmax(15rem,1fr))] gap-4">
              {artifacts.slice(0, count).map((artifact) => (
                <Card key={artifact.id} artifact={artifact} onOpen={() => setOpened(artifact)} />
              ))}
            </ul>
            {artifacts.length > count && <Button onClick={() => setCount(count + PAGE_SIZE)}>Show more</Button>}
          </>
        )}
      </Loaded>
      {opened && (
        <Modal title={opened.name} isWide onClose={() => setOpened(undefined)}>
          <Preview artifact={opened} isFull />
        </Modal>
      )}
    </Page>
  );
}

function Card({ artifact, onOpen }: { artifact: Artifact; onOpen(): void }) {
  const { name, adapter, size, createdAt, uri, path } = artifact;
  const download = useAction();
  const handOver = (): void => {
    const task = lastTask.value ?? NEW;
    addToDraft(task, `The artifact ${uri} (saved at ${path})\n`);
    go(["task", task]);
  };
  const save = async (): Promise<void> => {
    const href = URL.createObjectURL(await bytesOf(artifact));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    // Safari reads the address only after the click has returned.
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  };
  return (
    <li className="overflow-hidden rounded-xl border bg-card">
      <button
        type="button"
        aria-label={`Open ${name}`}
        className="-outline-offset-2 flex h-40 w-full cursor-zoom-in items-center justify-center overflow-hidden border-b bg-panel"
        onClick={onOpen}
      >
        <Preview artifact={artifact} />
      </button>
      <div className="space-y-2 p-3">
        <div>
          <h2 className="truncate font-medium">{name}</h2>
          <p className="text-muted text-xs">{[adapter, formatSize(size), formatWhen(createdAt)].join(" · ")}</p>
        </div>
        <div className="flex justify-between">
          <Button onClick={handOver}>Use in a prompt</Button>
          <IconButton icon="download" label={`Download ${name}`} onClick={() => download.run(save)} />
        </div>
        <Problem text={download.error} />
      </div>
    </li>
  );
}

function Preview({ artifact, isFull = false }: { artifact: Artifact; isFull?: boolean }) {
  const { id, mimeType, size, name } = artifact;
  const media = size <= MOST_MEDIA_BYTES ? MEDIA.exec(mimeType)?.[1] : undefined;
  const kind = TEXT.test(mimeType) ? "text" : isFull || media === "image" ? media : undefined;
  const [content, setContent] = useState<{ text?: string; url?: string }>();

  useEffect(() => {
    if (!kind) return;
    let url = "";
    const load = async (): Promise<void> => {
      const bytes = await bytesOf({ id }, kind === "text" ? MOST_TEXT_BYTES : undefined);
      if (kind === "text") return setContent({ text: await bytes.text() });
      url = URL.createObjectURL(new Blob([bytes], { type: mimeType }));
      setContent({ url });
    };
    load().catch((error) => setContent({ text: problemOf(error) }));
    return () => URL.revokeObjectURL(url);
  }, [id, kind, mimeType]);

  if (!kind && isFull) return <p className="text-muted">This file has no preview. Download it to open it.</p>;
  if (!kind) return <Icon name={media ? "play" : "file"} className="size-8! text-muted" />;
  if (!content) return <Spinner />;
  if (content.text !== undefined) {
    return (
      <span
        className={`wrap-anywhere block size-full whitespace-pre-wrap text-left font-mono text-xs ${isFull ? "" : "p-3 text-muted"}`}
      >
        {isFull ? content.text : content.text.slice(0, 600)}
        {isFull && size > MOST_TEXT_BYTES && "\n[Download it for the rest.]"}
      </span>
    );
  }
  if (kind === "image") return <img src={content.url} alt={name} className="mx-auto max-h-full max-w-full" />;
  const Player = kind === "audio" ? "audio" : "video";
  return <Player src={content.url} controls className="w-full" />;
}

async function bytesOf({ id }: Pick<Artifact, "id">, length?: number): Promise<Blob> {
  return (await request("artifact", { id, length })).blob();
}
