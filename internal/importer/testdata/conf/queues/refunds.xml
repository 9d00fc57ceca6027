<include>
  <queue name="refunds@$${domain}">
    <param name="strategy" value="ring-progressively"/>
    <param name="ring-progressively-delay" value="7"/>
    <param name="moh-sound" value="$${hold_music}"/>
    <param name="announce-sound" value="$${prompts}/busy.wav"/>
    <param name="announce-frequency" value="45"/>
    <param name="record-template" value="/calls/${strftime(%Y-%m-%d)}/${caller_id_number}.${uuid}.wav"/>
    <param name="time-base-score" value="system"/>
    <param name="tier-rules-apply" value="true"/>
    <param name="tier-rule-wait-second" value="30"/>
    <param name="tier-rule-wait-multiply-level" value="true"/>
    <param name="abandoned-resume-allowed" value="true"/>
    <param name="discard-abandoned-after" value="90"/>
    <param name="max-wait-time" value="600"/>
    <param name="max-wait-time-with-no-agent" value="20"/>
  </queue>
</include>
