import type { ComponentChildren } from "preact";
import { common } from "../i18n/common";
import { Button, confirm, Dialog, FormDialog, Loaded, useLoad } from "../ui";
import { Conflict, type Draft, type Source, useDraft, type Version } from "./draft";

interface Props {
  title: string;
  source: Source;
  /** The question behind its Remove button, if it has one. */
  removal?: Parameters<typeof confirm>[0] | false;
  onClose: () => void;
  children: (draft: Draft) => ComponentChildren;
}

/** Loads a document, and saves it only if nobody else has meanwhile. */
export function EditDialog(props: Props) {
  const first = useLoad(props.source.read, []);
  if (first.data) return <Editing {...props} first={first.data} />;
  return (
    <Dialog wide title={props.title} onClose={props.onClose}>
      <Loaded of={first}>{() => null}</Loaded>
    </Dialog>
  );
}

function Editing({ title, source, first, removal, onClose, children }: Props & { first: Version }) {
  const draft = useDraft(first, source);
  const remove = removal && (
    <Button
      kind="quiet"
      onClick={() => confirm({ ...removal, submit: common.remove, action: () => removal.action().then(onClose) })}
    >
      {common.remove}
    </Button>
  );
  return (
    <FormDialog
      wide
      title={title}
      onClose={onClose}
      onSubmit={() => draft.save()}
      done={common.saved}
      notice={<Conflict draft={draft} />}
      extra={remove}
    >
      {children(draft)}
    </FormDialog>
  );
}
