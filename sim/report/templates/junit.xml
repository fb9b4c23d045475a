{% set totals %}tests="{{ tests | length }}" failures="{{ tests | selectattr("failure") | list | length }}" errors="0" skipped="{{ tests | selectattr("skipped") | list | length }}"{% endset %}
<testsuites name="sim" {{ totals }}>
  <testsuite name="sim" {{ totals }}>
    <properties><property name="command" value="{{ command }}"/></properties>
    {% for test in tests %}
    <testcase classname="{{ test.group }}" name="{{ test.name }}">
      {%- if test.failure %}<failure message="{{ test.failure }}">
        {%- for line in test.details %}{{ line }}
{% endfor %}</failure>
      {%- elif test.skipped %}<skipped message="{{ test.skipped }}"/>
      {%- endif %}</testcase>
    {% endfor %}
  </testsuite>
</testsuites>
