import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, ComponentProps } from "preact";

interface ButtonProps extends Omit<ComponentProps<"button">, "icon" | "class"> {
  kind?: "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  /** For a row of a table. */
  compact?: boolean;
  /** The name of a button that shows only its icon. */
  label?: string;
}

export function Button({ kind, icon: Icon, compact, label, children, ...rest }: ButtonProps) {
  const classes = ["button", kind, compact && "compact", !children && "icon-only"].filter(Boolean).join(" ");
  return (
    <button type="button" class={classes} aria-label={label} title={label} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** An action on a row: its text where there is room, and its icon on a phone. The label says which row. */
export function RowButton({
  icon,
  text,
  label,
  onClick,
}: {
  icon: LucideIcon;
  text: string;
  label: string;
  onClick: () => void;
}) {
  return (
    <Button kind="quiet" compact icon={icon} label={label} onClick={onClick}>
      <span class="minor">{text}</span>
    </Button>
  );
}

/** Labels the one input, select or textarea inside it. */
export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <p class="hint">{hint}</p>}
    </div>
  );
}

export function Check({ label, ...rest }: { label: string } & Omit<ComponentProps<"input">, "type" | "role">) {
  return (
    <label class="check">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

interface SegmentedProps<T> {
  label: string;
  value: T;
  /** An option with an icon shows only that. */
  options: readonly { value: T; label: string; icon?: LucideIcon }[];
  onChange: (value: T) => void;
}

/** A choice among a few, all in sight. */
export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>) {
  return (
    <fieldset class="segmented" aria-label={label}>
      {options.map((o) => (
        <button
          key={o.value}
          type="button"
          aria-pressed={o.value === value}
          title={o.icon && o.label}
          onClick={() => onChange(o.value)}
        >
          {o.icon ? <o.icon aria-label={o.label} /> : o.label}
        </button>
      ))}
    </fieldset>
  );
}

/** What was typed or chosen under a name, trimmed, or undefined if that is nothing. */
export function textIn(form: FormData, name: string): string | undefined {
  const value = form.get(name);
  return (typeof value === "string" && value.trim()) || undefined;
}
