import { MessagesSquare } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { t as words } from "../../chat/strings";

/** The chats' figure, under that of calls. */
export function OfChats({ children }: { children: ComponentChildren }) {
  return (
    <span class="of-chats" title={words.chats}>
      <MessagesSquare aria-label={words.chats} />
      {children}
    </span>
  );
}
