import { CircleCheck, Flame, Lock, Moon } from "lucide-preact";
import type { Queue } from "../../live/floor";
import { Badge } from "../../ui";
import { t } from "./strings";

/** With `quiet`, it says nothing while all is well. */
export function QueueStatus({ queue, quiet }: { queue: Queue; quiet?: boolean }) {
  if (queue.closure)
    return (
      <Badge tone="warn" icon={Lock}>
        {t.closed}
      </Badge>
    );
  if (queue.overloaded)
    return (
      <Badge tone="bad" icon={Flame}>
        {t.overloaded}
      </Badge>
    );
  if (!queue.open) return <Badge icon={Moon}>{t.outOfHours}</Badge>;
  return quiet ? null : (
    <Badge tone="good" icon={CircleCheck}>
      {t.open}
    </Badge>
  );
}
