<?xml version="1.0"?>
<!-- A switch that carries Holdfast's calls and nothing else. See README.md. -->
<document type="freeswitch/xml">
  <X-PRE-PROCESS cmd="include" data="vars.xml"/>

  <section name="configuration">
    <configuration name="switch.conf">
      <settings>
        <param name="loglevel" value="$${log_level}"/>
        <param name="max-sessions" value="5000"/>
        <!-- Agents' legs count too, so the default of 30 refuses calls at 15 a second. -->
        <param name="sessions-per-second" value="500"/>
        <param name="rtp-start-port" value="$${rtp_from}"/>
        <param name="rtp-end-port" value="$${rtp_to}"/>
        <param name="rtp-port-usage-robustness" value="true"/>
      </settings>
    </configuration>

    <configuration name="modules.conf">
      <modules>
        <load module="mod_logfile"/>
        <load module="mod_commands"/>
        <load module="mod_dptools"/>
        <load module="mod_dialplan_xml"/>
        <load module="mod_tone_stream"/>
        <load module="mod_sndfile"/>
        <load module="mod_event_socket"/>
        <load module="mod_sofia"/>
        <X-PRE-PROCESS cmd="include" data="modules/*.xml"/>
      </modules>
    </configuration>

    <configuration name="logfile.conf">
      <profiles>
        <profile name="default">
          <settings>
            <param name="rollover" value="104857600"/>
            <param name="maximum-rotate" value="10"/>
          </settings>
          <mappings>
            <map name="all" value="debug,info,notice,warning,err,crit,alert"/>
          </mappings>
        </profile>
      </profiles>
    </configuration>

    <configuration name="event_socket.conf">
      <settings>
        <param name="listen-ip" value="$${esl_ip}"/>
        <param name="listen-port" value="$${esl_port}"/>
        <param name="password" value="$${esl_password}"/>
        <param name="apply-inbound-acl" value="$${esl_allow}"/>
      </settings>
    </configuration>

    <X-PRE-PROCESS cmd="include" data="sofia.xml"/>
    <X-PRE-PROCESS cmd="include" data="configuration/*.xml"/>
  </section>

  <section name="dialplan">
    <context name="public">
      <X-PRE-PROCESS cmd="include" data="dialplan/*.xml"/>
    </context>
  </section>
</document>
