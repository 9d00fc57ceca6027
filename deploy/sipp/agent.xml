<?xml version="1.0" encoding="UTF-8"?>
<!-- Every agent's phone, told apart by the user that is dialled. Each ring takes
     the next line of the injection file: ms to talk, or 0 to let it ring. -->
<scenario name="agent">
  <recv request="INVITE" rrs="true">
    <action>
      <ereg search_in="msg" regexp="^INVITE sip:([^@]+)@" assign_to="text,agent"/>
      <ereg search_in="hdr" header="From:" regexp="sip:([^@]+)@" assign_to="text,caller"/>
      <ereg search_in="hdr" header="From:" regexp=".*" assign_to="from"/>
      <ereg search_in="hdr" header="To:" regexp=".*" assign_to="to"/>
      <ereg search_in="hdr" header="CSeq:" regexp=".*" assign_to="cseq"/>
      <log message="[timestamp] [call_id] start [$caller] [$agent]"/>
      <assignstr assign_to="text" value="[field0]"/>
      <todouble assign_to="talk" variable="text"/>
      <test assign_to="absent" variable="talk" compare="equal" value="0"/>
    </action>
  </recv>
  <!-- The last_ keywords are empty until the step that receives is over. -->
  <nop><action><assignstr assign_to="via" value="[last_Via:]"/></action></nop>
  <send next="ringing" test="absent"><![CDATA[
    SIP/2.0 180 Ringing
    [last_Via:]
    [last_Record-Route:]
    From:[$from]
    To:[$to];tag=agent[call_number]
    Call-ID: [call_id]
    CSeq:[$cseq]
    Contact: <sip:[$agent]@[local_ip]:[local_port]>
    Content-Length: 0
  ]]></send>

  <!-- A CANCEL can cross the answer. The switch then follows it with ACK and BYE. -->
  <send retrans="500"><![CDATA[
    SIP/2.0 200 OK
    [last_Via:]
    [last_Record-Route:]
    From:[$from]
    To:[$to];tag=agent[call_number]
    Call-ID: [call_id]
    CSeq:[$cseq]
    Contact: <sip:[$agent]@[local_ip]:[local_port]>
    Content-Type: application/sdp
    Content-Length: [len]

    v=0
    o=agent [call_number] 1 IN IP4 [media_ip]
    s=-
    c=IN IP4 [media_ip]
    t=0 0
    m=audio [media_port] RTP/AVP 0
  ]]>
    <action><log message="[timestamp] [call_id] answer"/></action>
  </send>
  <recv request="ACK"/>
  <pause variable="talk"/>

  <!-- The switch passes Reason on to the leg that is bridged to this one, so
       the caller's log shows whom they were really joined to. -->
  <nop><action><log message="[timestamp] [call_id] hang-up"/></action></nop>
  <send retrans="500"><![CDATA[
    BYE [next_url] SIP/2.0
    Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
    [routes]
    Max-Forwards: 70
    From:[$to];tag=agent[call_number]
    To:[$from]
    Call-ID: [call_id]
    CSeq: 1 BYE
    Reason: Q.850;cause=16;text="leg [call_id] ended"
    Content-Length: 0
  ]]></send>
  <label id="leaving"/>
  <recv request="BYE" optional="true" next="crossed"/>
  <recv response="481" optional="true" next="end"/>
  <recv response="200" next="end"/>

  <!-- Both sides hung up at once, and each BYE still gets its response. -->
  <label id="crossed"/>
  <send next="leaving"><![CDATA[
    SIP/2.0 200 OK
    [last_Via:]
    [last_From:]
    [last_To:]
    [last_Call-ID:]
    [last_CSeq:]
    Content-Length: 0
  ]]></send>

  <!-- SIPp comes here with any message that the steps above do not expect.
       With retaddr set, one that is not expected here either fails only its
       own call. Without it, SIPp would jump here until it crashed. -->
  <label id="_unexp.main"/>
  <nop>
    <action>
      <assign assign_to="step" variable="_unexp.retaddr"/>
      <assign assign_to="_unexp.retaddr" value="1"/>
    </action>
  </nop>
  <recv request="INVITE" optional="true" next="repeated"/>
  <label id="ringing"/>
  <recv request="INVITE" optional="true" next="ringing"/>
  <recv request="ACK" optional="true" next="ringing"/>
  <recv request="BYE" optional="true" next="released"/>
  <recv request="CANCEL">
    <action><log message="[timestamp] [call_id] released"/></action>
  </recv>
  <send next="refuse" test="absent"><![CDATA[
    SIP/2.0 200 OK
    [last_Via:]
    [last_From:]
    To:[$to];tag=agent[call_number]
    [last_Call-ID:]
    [last_CSeq:]
    Content-Length: 0
  ]]></send>
  <nop next="ringing"/>

  <label id="refuse"/>
  <send retrans="500"><![CDATA[
    SIP/2.0 487 Request Terminated
    [$via]
    From:[$from]
    To:[$to];tag=agent[call_number]
    Call-ID: [call_id]
    CSeq:[$cseq]
    Content-Length: 0
  ]]></send>
  <recv request="ACK" next="end"/>

  <!-- A proxy may repeat the INVITE at any step. -->
  <label id="repeated"/>
  <nop>
    <action>
      <assign assign_to="_unexp.retaddr" value="0"/>
      <pauserestore variable="_unexp.pausedaddr"/>
      <jump variable="step"/>
    </action>
  </nop>

  <label id="released"/>
  <send><![CDATA[
    SIP/2.0 200 OK
    [last_Via:]
    [last_From:]
    [last_To:]
    [last_Call-ID:]
    [last_CSeq:]
    Content-Length: 0
  ]]>
    <action><log message="[timestamp] [call_id] released"/></action>
  </send>
  <label id="end"/>
  <nop/>
</scenario>
