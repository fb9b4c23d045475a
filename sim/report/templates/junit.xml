{# Readers require `time`. It is zero, so that the same results give the same bytes. #}
{% set totals %}tests="{{ tests | length }}" failures="{{ tests | selectattr("failure") | list | length }}" errors="0" skipped="{{ tests | selectattr("skipped") | list | length }}" time="0.000"{% endset %}
<testsuites name="sim" {{ totals }}>
  <testsuite name="sim" {{ totals }}>
    <properties>
      <property name="implementation" value="{{ result.target.name }}"/>
      <property name="rules" value="{{ result.target.rules }}"/>
      <property name="command" value="{{ result.command | untruncated }}"/>
    </properties>
    {% for test in tests %}
    <testcase classname="{{ test.group }}" name="{{ test.name }}" time="0.000">
      {%- if test.failure %}<failure message="{{ test.failure }}">
        {%- for line in test.details %}{{ line | untruncated }}
{% endfor %}</failure>
      {%- elif test.skipped %}<skipped message="{{ test.skipped }}"/>
      {%- endif %}</testcase>
    {% endfor %}
  </testsuite>
</testsuites>
