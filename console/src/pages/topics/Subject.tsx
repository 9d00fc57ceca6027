import { MessageSquareOff } from "lucide-preact";
import { Examples, topicName } from "../../analytics/marks";
import type { Recent } from "../../analytics/recent";
import { useCourse } from "../../analytics/series";
import { api, ok } from "../../api/client";
import { me, supervises } from "../../api/identity";
import { Card, Chart, Empty, Loaded, useLoad } from "../../ui";
import { t } from "./strings";

/** A topic, or a word that no topic covers. */
export interface Subject {
  topic?: string;
  term?: string;
}

interface Props {
  subject: Subject;
  period: Recent;
  from: string;
}

const examplesShown = 6;
/** Slowly, since somebody is reading them. */
const examplesRefresh = 15_000;

export function SubjectCards(props: Props) {
  const { topic, term = "" } = props.subject;
  const name = topic ? topicName(topic) : t.word(term);
  return (
    <div class="subject stack">
      {topic && (
        <Card title={name}>
          <Mentions {...props} />
        </Card>
      )}
      {supervises(me.value) ? (
        <Card flush title={t.examples} about={name}>
          <Messages {...props} />
        </Card>
      ) : (
        <p class="hint">{t.supervisorsOnly}</p>
      )}
    </div>
  );
}

function Mentions({ subject, period }: Props) {
  return (
    <Loaded of={useCourse(["mentions", "angry"], period, subject.topic)}>
      {({ times, counts }) => (
        <Chart
          label={t.mentions}
          times={times}
          series={[
            { label: t.mentions, values: counts("mentions"), tone: "accent", kind: "bars" },
            { label: t.angry, values: counts("angry"), tone: "bad", kind: "bars" },
          ]}
        />
      )}
    </Loaded>
  );
}

function Messages({ subject, period, from }: Props) {
  const query = { ...subject, from, queue: period.query.queue, limit: examplesShown };
  const found = useLoad(
    (signal) => ok(api.GET("/v1/analytics/examples", { params: { query }, signal })),
    [from, query.queue],
    examplesRefresh,
  );
  return (
    <Loaded of={found}>
      {({ items }) =>
        items.length > 0 ? (
          <Examples of={items.map((f) => (f.topic === subject.topic ? { ...f, topic: undefined } : f))} />
        ) : (
          <Empty icon={MessageSquareOff} title={t.noExamples}>
            {subject.topic && t.noExamplesHelp}
          </Empty>
        )
      }
    </Loaded>
  );
}
