<include>
  <X-PRE-PROCESS cmd="set" data="domain=pbx.example"/>
  <X-PRE-PROCESS cmd="set" data="hold_music=local_stream://moh"/>
  <X-PRE-PROCESS cmd="set" data="prompts=/sounds/$${domain}"/>
  <X-PRE-PROCESS cmd="exec-set" data="host=hostname"/>
</include>
