<?xml version="1.0" encoding="UTF-8"?>
<!-- A caller, who stays until the far end hangs up or their patience runs out.
     Fields: own number; number to dial; ms before dialling; ms of patience. -->
<scenario name="caller">
  <nop>
    <action>
      <assignstr assign_to="text" value="[field2]"/>
      <todouble assign_to="delay" variable="text"/>
      <assignstr assign_to="text" value="[field3]"/>
      <todouble assign_to="patience" variable="text"/>
    </action>
  </nop>
  <pause variable="delay"/>
  <nop><action><log message="[timestamp] [call_id] start [field0] [field1]"/></action></nop>
  <send retrans="500"><![CDATA[
    INVITE sip:[field1]@[remote_ip]:[remote_port] SIP/2.0
    Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
    Max-Forwards: 70
    From: <sip:[field0]@[local_ip]>;tag=caller[call_number]
    To: <sip:[field1]@[remote_ip]>
    Call-ID: [call_id]
    CSeq: 1 INVITE
    Contact: <sip:[field0]@[local_ip]:[local_port]>
    Content-Type: application/sdp
    Content-Length: [len]

    v=0
    o=caller [call_number] 1 IN IP4 [media_ip]
    s=-
    c=IN IP4 [media_ip]
    t=0 0
    m=audio [media_port] RTP/AVP 0
  ]]></send>
  <recv response="100" optional="true"/>
  <recv response="180" optional="true"/>
  <recv response="183" optional="true"/>
  <recv response="200" rrs="true">
    <action><log message="[timestamp] [call_id] answer"/></action>
  </recv>
  <send><![CDATA[
    ACK [next_url] SIP/2.0
    Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
    [routes]
    Max-Forwards: 70
    [last_From:]
    [last_To:]
    Call-ID: [call_id]
    CSeq: 1 ACK
    Content-Length: 0
  ]]></send>

  <pause variable="patience"/>
  <nop><action><log message="[timestamp] [call_id] hang-up"/></action></nop>
  <send retrans="500"><![CDATA[
    BYE [next_url] SIP/2.0
    Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
    [routes]
    Max-Forwards: 70
    [last_From:]
    [last_To:]
    Call-ID: [call_id]
    CSeq: 2 BYE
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
  <nop><action><assign assign_to="_unexp.retaddr" value="1"/></action></nop>
  <Reference variables="_unexp.retaddr"/>
  <recv request="BYE">
    <action>
      <ereg search_in="msg" regexp="text=.leg ([^ ]+) " assign_to="text,partner"/>
      <log message="[timestamp] [call_id] released [$partner]"/>
    </action>
  </recv>
  <send><![CDATA[
    SIP/2.0 200 OK
    [last_Via:]
    [last_From:]
    [last_To:]
    [last_Call-ID:]
    [last_CSeq:]
    Content-Length: 0
  ]]></send>
  <label id="end"/>
  <nop/>
</scenario>
