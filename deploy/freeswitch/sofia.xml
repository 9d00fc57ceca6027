<include>
  <configuration name="sofia.conf">
    <profiles>
      <profile name="internal">
        <gateways>
          <!-- The endpoint sofia/gateway/proxy/USER rings the phone that is registered there as USER. -->
          <gateway name="proxy">
            <param name="proxy" value="$${proxy}"/>
            <param name="register" value="false"/>
            <param name="caller-id-in-from" value="true"/>
          </gateway>
          <X-PRE-PROCESS cmd="include" data="gateways/*.xml"/>
        </gateways>
        <settings>
          <param name="sip-ip" value="$${sip_ip}"/>
          <param name="rtp-ip" value="$${sip_ip}"/>
          <param name="sip-port" value="$${sip_port}"/>
          <!-- Calls are admitted by address. Passwords and registrations are the proxy's job. -->
          <param name="apply-inbound-acl" value="$${sip_allow}"/>
          <param name="auth-calls" value="false"/>
          <param name="disable-register" value="true"/>
          <param name="manage-presence" value="false"/>
          <!-- So that the proxy's probes take a full or paused switch out of turn. -->
          <param name="sip-options-respond-503-on-busy" value="true"/>
          <param name="context" value="public"/>
          <param name="dialplan" value="XML"/>
          <param name="inbound-codec-prefs" value="PCMU,PCMA"/>
          <param name="outbound-codec-prefs" value="PCMU,PCMA"/>
          <param name="rtp-timer-name" value="soft"/>
          <param name="liberal-dtmf" value="true"/>
        </settings>
      </profile>
    </profiles>
  </configuration>
</include>
