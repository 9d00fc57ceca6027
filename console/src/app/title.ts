// The browser tab's title. Agents work in another tab, and watch this one's.
import { effect } from "@preact/signals";
import { attention } from "../live/chats";
import { tabTitle } from "../ui/layout";
import { t } from "./strings";

effect(() => {
  const { offers, messages } = attention.value;
  const notice = offers > 0 ? t.offered : messages > 0 && t.unread(messages);
  document.title = [notice, tabTitle.value].filter(Boolean).join(" · ");
});
