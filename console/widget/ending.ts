import type { Conversation } from "./conversation.ts";
import { button, icon, make, named, show } from "./dom.ts";
import type { Words } from "./words.ts";

/** What stands in place of the composer: why there is no chat, the rating, and the way to another. */
export function ending(chat: Conversation, words: Words, restart: () => void) {
  const why = make("p", "why");
  why.role = "status";
  const radios = [1, 2, 3, 4, 5].map((count) =>
    Object.assign(named(make("input"), words.stars(count)), { type: "radio", name: "rating", value: String(count) }),
  );
  const stars = radios.map((radio) => make("label", "", radio, icon("star")));
  const comment = Object.assign(named(make("textarea"), words.comment), { placeholder: words.comment, rows: 2, maxLength: 2000 });
  const submit = make("button", "primary", words.sendRating);
  const more = make("div", "more", comment, submit);
  const form = make(
    "form",
    "rating",
    make("b", "", words.rate),
    named(make("div", "stars", ...stars), words.rate, "radiogroup"),
    more,
  );
  const again = button("plain", words.again, restart);
  const element = make("div", "ending", why, form, again);
  const rating = () => radios.findIndex((radio) => radio.checked) + 1;

  form.onchange = draw;
  form.onsubmit = (event) => {
    event.preventDefault();
    again.focus();
    submit.disabled = true;
    void chat.act({ type: "rating", rating: rating(), comment: comment.value.trim() });
  };

  function draw() {
    const { standing, welcome, kept } = chat;
    const ended = standing?.state === "ended";
    const shut = standing?.reason === "closed" || (!kept.token && !welcome.open);
    const sorry = standing?.reason === "unanswered" ? words.unanswered : words.ended;
    element.hidden = !ended && !shut;
    show(why, element.hidden ? "" : shut ? welcome.closed_text || words.closed : standing?.rated ? words.thanks : sorry);
    again.hidden = !ended;
    form.hidden = standing?.reason !== "finished" || !!standing.rated;
    if (form.hidden) form.reset();
    if (form.hidden) submit.disabled = false;
    more.hidden = rating() === 0;
    for (const [i, star] of stars.entries()) star.className = i < rating() ? "lit" : "";
  }

  return { element, draw, focus: () => (form.hidden ? again : radios[0])?.focus() };
}
