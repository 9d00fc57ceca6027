import { Card } from "../ui";
import { t } from "./strings";

/** The pages that a visitor came through, the latest first. Their browser names them, so they are shown and never linked. */
export function Pages({ of }: { of?: { url: string; title?: string }[] | null }) {
  if (!of?.length) return null;
  return (
    <Card title={t.pages}>
      <ol class="trail">
        {of.toReversed().map(({ url, title }, i) => (
          <li key={i}>
            <p class="clip">{title}</p>
            <p class="clip muted small" title={url}>
              {url}
            </p>
          </li>
        ))}
      </ol>
    </Card>
  );
}
