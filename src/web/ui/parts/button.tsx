import { type ComponentProps, useState } from "react";
import { Icon, type IconName } from "./icon.tsx";

const BASE =
  "inline-flex h-8 shrink-0 cursor-pointer items-center justify-center gap-1.5 rounded-lg font-medium transition-colors disabled:cursor-default disabled:opacity-50";
const VARIANTS = {
  primary: "bg-accent text-page enabled:hover:bg-accent/90",
  danger: "bg-bad text-page enabled:hover:bg-bad/90",
  outline: "border bg-card enabled:hover:bg-fill",
  ghost: "text-muted enabled:hover:bg-fill enabled:hover:text-ink",
};

type Props = ComponentProps<"button"> & { variant?: keyof typeof VARIANTS };

export function Button({ variant = "outline", className = "", ...props }: Props) {
  return <button type="button" className={`${BASE} px-3 ${VARIANTS[variant]} ${className}`} {...props} />;
}

export function IconButton({
  icon,
  label,
  variant = "ghost",
  className = "",
  ...props
}: Props & { icon: IconName; label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={`${BASE} w-8 ${VARIANTS[variant]} ${className}`}
      {...props}
    >
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ text, label, className }: { text: string; label: string; className?: string }) {
  const [isCopied, setCopied] = useState(false);
  return (
    <IconButton
      icon={isCopied ? "check" : "copy"}
      label={isCopied ? "Copied" : label}
      className={className}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
      onPointerLeave={() => setCopied(false)}
    />
  );
}
