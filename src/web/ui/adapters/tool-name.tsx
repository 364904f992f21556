import { Badge, type Tone } from "../parts/badge.tsx";

const TONES: Record<string, Tone> = { "read-only": "good", destructive: "warn", irreversible: "bad" };

export function ToolName({ name, label, description }: { name: string; label: string; description: string }) {
  return (
    <span className="min-w-0">
      <span className="flex items-center gap-2">
        <code className="font-semibold text-[0.8125rem]">{name}</code>
        <Badge tone={TONES[label] ?? "plain"}>{label}</Badge>
      </span>
      <span className="wrap-anywhere block text-muted">{description}</span>
    </span>
  );
}
