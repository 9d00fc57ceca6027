<include>
  <!-- Each variable has a default, and an environment variable that overrides it. -->
  <X-PRE-PROCESS cmd="set" data="sip_ip=127.0.0.1"/>
  <X-PRE-PROCESS cmd="env-set" data="sip_ip=$FS_SIP_IP"/>
  <X-PRE-PROCESS cmd="set" data="sip_port=5080"/>
  <X-PRE-PROCESS cmd="env-set" data="sip_port=$FS_SIP_PORT"/>
  <X-PRE-PROCESS cmd="set" data="sip_allow=127.0.0.1/32"/>
  <X-PRE-PROCESS cmd="env-set" data="sip_allow=$FS_SIP_ALLOW"/>
  <X-PRE-PROCESS cmd="set" data="proxy=127.0.0.1:5060"/>
  <X-PRE-PROCESS cmd="env-set" data="proxy=$FS_PROXY"/>

  <!-- Below the ports that the kernel gives to outgoing connections. -->
  <X-PRE-PROCESS cmd="set" data="rtp_from=16384"/>
  <X-PRE-PROCESS cmd="env-set" data="rtp_from=$FS_RTP_FROM"/>
  <X-PRE-PROCESS cmd="set" data="rtp_to=32766"/>
  <X-PRE-PROCESS cmd="env-set" data="rtp_to=$FS_RTP_TO"/>

  <X-PRE-PROCESS cmd="set" data="esl_ip=127.0.0.1"/>
  <X-PRE-PROCESS cmd="env-set" data="esl_ip=$FS_ESL_IP"/>
  <X-PRE-PROCESS cmd="set" data="esl_port=8021"/>
  <X-PRE-PROCESS cmd="env-set" data="esl_port=$FS_ESL_PORT"/>
  <X-PRE-PROCESS cmd="set" data="esl_allow=127.0.0.1/32"/>
  <X-PRE-PROCESS cmd="env-set" data="esl_allow=$FS_ESL_ALLOW"/>

  <!-- The switch replaces an empty password with a well-known one, so without
       FS_ESL_PASSWORD it gets a random one. sed escapes the password for XML. -->
  <X-PRE-PROCESS cmd="exec-set" data="esl_password=(printenv FS_ESL_PASSWORD | grep . || od -An -N16 -tx1 /dev/urandom) | sed 's/&/\&amp;/g; s/</\&lt;/g; s/\x22/\&quot;/g; s/[$]/\&#36;/g'"/>

  <X-PRE-PROCESS cmd="set" data="log_level=warning"/>
  <X-PRE-PROCESS cmd="env-set" data="log_level=$FS_LOG_LEVEL"/>

  <X-PRE-PROCESS cmd="set" data="local_ip_v4=$${sip_ip}"/>
  <X-PRE-PROCESS cmd="set" data="domain=$${sip_ip}"/>
</include>
