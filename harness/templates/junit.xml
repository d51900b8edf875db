<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tribunal" {{ self.counts(report.suites)|safe }}>
{%- for suite in report.suites %}
  <testsuite name="{{ suite.name }}" {{ self.counts(std::slice::from_ref(suite))|safe }}>
    <properties>
      <property name="lock" value="{% if let Some(lock) = suite.digests.lock %}{{ lock }}{% endif %}"/>
      <property name="oracle" value="{% if let Some(oracle) = suite.oracle %}{{ oracle.runtime.as_deref().unwrap_or_default() }}{% else %}not run{% endif %}"/>
    </properties>
  {%- for (name, text) in suite.problems() %}
    <testcase name="{{ name }}" classname="{{ suite.name }}">
      <failure message="{{ text.lines().next().unwrap_or_default() }}">{{ super::message(text) }}</failure>
    </testcase>
  {%- endfor %}
  {%- for row in suite.rows() %}
    <testcase name="{{ row.name() }}" classname="{{ suite.name }}.{{ row.candidate.name }}"
    {%- if let Some(at) = row.case.location %} file="{{ at.file }}" line="{{ at.line }}"{% endif %}
    {%- if row.result.is_failure() %}>
      <failure message="{{ row.result.cause() }}">{{ self.explanation(row) }}</failure>
    </testcase>
    {%- else if row.result.status == CaseStatus::KnownFailure %}>
      <skipped message="known failure{% if let Some(reason) = row.result.known_reason %}: {{ reason }}{% endif %}"/>
    </testcase>
    {%- else %}/>{% endif %}
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

