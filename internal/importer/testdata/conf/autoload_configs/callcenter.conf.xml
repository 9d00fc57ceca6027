<?xml version="1.0"?>
<configuration name="callcenter.conf">
  <settings>
    <param name="odbc-dsn" value="calls:admin:secret"/>
    <param name="agent-originate-timeout" value="25"/>
  </settings>
  <queues>
    <X-PRE-PROCESS cmd="include" data="../queues/*.xml"/>
    <!-- Orders -- weekdays only -->
    <queue name="orders@$${domain}"/>
  </queues>
  <agents>
    <agent name="1001@$${domain}" type="callback" contact="[leg_timeout=10]user/1001@$${domain}" status="Available"
           max-no-answer="3" wrap-up-time="10" reject-delay-time="20" busy-delay-time="60"/>
    <agent name="1002@$${domain}" type="callback" contact="user/1002"/>
  </agents>
  <tiers>
    <tier agent="1001@$${domain}" queue="refunds@$${domain}" level="2" position="3"/>
    <tier agent="1002@$${domain}" queue="orders@$${domain}"/>
  </tiers>
</configuration>
