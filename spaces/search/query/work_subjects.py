"""The subjects of software work: the words that name each in either language, and the tools that compete for it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from spaces.search.index import analysis

# A subject's words, and after a colon its tools. A Chinese word has two characters, as a term of the index has.
_TABLE = """
dependency 依赖 装包; install 安装 装包: npm pnpm yarn bun; virtualenv venv: uv pip poetry pipenv conda pdm;
bundler: vite webpack rollup esbuild turbopack rspack; build compile 构建 编译: gradle maven cmake bazel meson msbuild;
lint linter formatter: eslint prettier biome oxlint; lint linter formatter: ruff flake8 pylint isort;
typecheck: mypy pyright; test 测试 单测: jest vitest mocha jasmine; test 测试 单测: pytest unittest;
e2e: playwright cypress selenium puppeteer; mock stub fake 打桩; coverage 覆盖;
database db 据库: postgres postgresql pg mysql mariadb sqlite mongodb mongo dynamodb mssql cockroachdb tidb;
warehouse 数仓: redshift snowflake bigquery clickhouse databricks duckdb doris;
orm: sqlalchemy peewee prisma drizzle typeorm sequelize knex gorm sqlx sqlc hibernate jpa mybatis;
migration 迁移: alembic flyway liquibase; cache 缓存: redis memcached valkey; transaction 事务; query sql 查询;
queue broker 队列 消息: kafka rabbitmq rocketmq nats sqs pulsar; worker 任务: celery huey dramatiq rq sidekiq bullmq;
orchestration scheduler dag cron 调度 定时: airflow dagster prefect luigi; dataframe: pandas polars pyspark;
search 搜索 检索: elasticsearch opensearch meilisearch typesense algolia solr;
upload bucket 上传: s3 r2 minio gcs oss backblaze cloudinary 七牛;
email mail 邮件: sendgrid postmark mailgun ses mailchimp; sms 短信: twilio vonage;
payment pay 支付 付款: stripe paypal adyen braintree; refund 退款; money price currency 金额 价格;
auth login authentication 登录 鉴权 认证: auth0 keycloak cognito okta; permission 权限;
secret credential password 密钥 密码 凭证; encrypt 加密; certificate cert 证书;
log logging logger 日志: loguru structlog zap logrus zerolog slog winston pino log4j logback;
monitoring metric 监控 指标: prometheus datadog newrelic; crash 崩溃: sentry crashlytics bugsnag bugly rollbar;
alert alarm 告警 报警: pagerduty opsgenie; notify notification 通知: slack discord 钉钉 飞书 企微 dingtalk feishu;
ci 流水: jenkins travis circleci buildkite teamcity gitlab; ticket 工单: jira trello asana 禅道;
deploy deployment 部署: heroku vercel netlify railway; cloud: aws azure gcp hetzner digitalocean aliyun 阿里 腾讯;
container 容器 镜像: docker podman; cluster 集群: kubernetes k8s nomad;
helm kustomize; infra: terraform pulumi opentofu cdk;
proxy gateway 网关 代理: nginx caddy traefik haproxy envoy; replica 副本; backup 备份;
release publish 发版 上线 发布; production prod 生产 线上; staging 预发; version 版本; upgrade bump 升级;
commit 提交; branch 分支; merge 合并 合入: squash rebase; pr mr; review reviewer approve approval 审核 评审 审批;
docs documentation wiki 文档: confluence notion 语雀 sphinx mkdocs docusaurus; comment docstring 注释;
naming 命名: camelcase snakecase kebabcase pascalcase 驼峰; indent indentation 缩进; hardcode 写死 硬编;
frontend 前端: react vue svelte angular solidjs htmx; backend 后端: django flask fastapi rails laravel nestjs;
组件: antd mui shadcn chakra vuetify vant uview; css styling stylesheet 样式: tailwind sass scss unocss;
状态: redux zustand mobx jotai pinia vuex bloc riverpod getx; chart 图表: echarts recharts d3 plotly matplotlib;
map 地图: mapbox maplibre leaflet amap 高德; icon 图标; font 字体; image picture photo 图片; theme 主题;
api endpoint 接口: grpc graphql trpc; http 请求: axios httpx aiohttp okhttp retrofit alamofire dio;
payload serialization 序列: protobuf cbor msgpack avro; config configuration 配置: yaml toml;
validation 校验: zod yup joi;
timezone utc 时区; date 日期: dayjs luxon moment; timeout deadline 超时 时限; retry 重试; ratelimit throttle 限流;
pagination paginate 分页; async 异步 协程; thread 线程; exception 异常; port 端口; shell 脚本: bash zsh powershell;
translate translation i18n locale 翻译; english 英文 英语; chinese 中文; summary 总结; confirm 确认;
ads 广告; order 订单; merchant 商户; inventory stock 库存; invoice 发票; training 训练: pytorch tensorflow jax keras
"""


@dataclass(frozen=True, eq=False)
class Subject:
    words: frozenset[str]
    tools: frozenset[str]


def _to_terms(words: str) -> frozenset[str]:
    return frozenset(analysis.analyse(word).split()[0] for word in words.split())


@cache
def get_subjects() -> dict[str, list[Subject]]:
    """Return the subjects of each term that names one, or one of its tools."""
    found = defaultdict(list)
    for entry in _TABLE.split(";"):
        words, _colon, tools = entry.partition(":")
        subject = Subject(_to_terms(words), _to_terms(tools))
        for term in subject.words | subject.tools:
            found[term].append(subject)
    return dict(found)


@cache
def get_related() -> dict[str, set[str]]:
    """Return the other terms of each term's subjects."""
    return {
        term: {other for subject in subjects for other in subject.words | subject.tools} - {term}
        for term, subjects in get_subjects().items()
    }
