import { Check, Copy } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { Button, Dialog, Field, Notice } from "../ui";
import { t } from "./strings";

/** Shows a secret, the one time that the API gives it. */
export function Secret({ title, secret, use, onClose }: { title: string; secret: string; use: string; onClose: () => void }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [copied, setCopied] = useState(false);
  function copy() {
    box.current?.select();
    // oxlint-disable-next-line typescript/no-deprecated -- navigator.clipboard is missing over plain HTTP.
    setCopied(document.execCommand("copy"));
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Notice tone="warn">{t.once}</Notice>
      <Field label={t.secret} hint={use}>
        <textarea ref={box} class="mono" readOnly rows={3} value={secret} onFocus={(e) => e.currentTarget.select()} />
      </Field>
      <Button kind="primary" icon={copied ? Check : Copy} onClick={copy}>
        {copied ? t.copied : t.copy}
      </Button>
    </Dialog>
  );
}
