"""Looks at and fills buckets with boto3: client.py URL REGION CACERT COMMAND ARGUMENT..."""
import base64
import hashlib
import json
import os
import sys
import zlib

import botocore.config
import botocore.session

url, region, cacert, command, *arguments = sys.argv[1:]
s3 = botocore.session.get_session().create_client(
    "s3", region, endpoint_url=url, verify=cacert or None,
    aws_access_key_id=os.environ["SBK_S3_ACCESS_KEY"],
    aws_secret_access_key=os.environ["SBK_S3_SECRET_KEY"],
    config=botocore.config.Config(s3={"addressing_style": "path"}))


def listed(operation: str, fields: list[str], **query: str) -> list[dict]:
    """Every entry of a listing; none if the bucket is gone."""
    try:
        pages = list(s3.get_paginator(operation).paginate(**query))
    except s3.exceptions.NoSuchBucket:
        return []
    return [entry for page in pages for field in fields for entry in page.get(field, [])]


def buckets() -> None:
    for bucket in s3.list_buckets()["Buckets"]:
        print(bucket["Name"])


def keys(bucket: str, prefix: str = "") -> None:
    for entry in listed("list_objects_v2", ["Contents"], Bucket=bucket, Prefix=prefix):
        print(entry["Key"])


def versions(bucket: str) -> None:
    for entry in listed("list_object_versions", ["Versions", "DeleteMarkers"], Bucket=bucket):
        print(entry["Key"], entry.get("Size", "marker"), entry["VersionId"], sep=",")


def uploads(bucket: str) -> None:
    for entry in listed("list_multipart_uploads", ["Uploads"], Bucket=bucket):
        print(entry["Key"])


def objects(bucket: str) -> None:
    """A line of JSON for each object, from downloading it."""
    for entry in listed("list_objects_v2", ["Contents"], Bucket=bucket):
        reply = s3.get_object(Bucket=bucket, Key=entry["Key"], ChecksumMode="ENABLED")
        headers = reply["ResponseMetadata"]["HTTPHeaders"]
        body = reply["Body"].read()
        tags = []
        if "x-amz-tagging-count" in headers:
            tags = s3.get_object_tagging(Bucket=bucket, Key=entry["Key"])["TagSet"]
        print(json.dumps({
            "key": entry["Key"], "size": len(body), "headers": headers,
            "md5": hashlib.md5(body).hexdigest(), "text": body[:40].decode("latin-1"),
            "crc32": base64.b64encode(zlib.crc32(body).to_bytes(4, "big")).decode(),
            "tags": {tag["Key"]: tag["Value"] for tag in tags}}))


def create(*names: str) -> None:
    existing = {bucket["Name"] for bucket in s3.list_buckets()["Buckets"]}
    for name in set(names) - existing:
        s3.create_bucket(Bucket=name)


def put(bucket: str, text: str, *names: str) -> None:
    create(bucket)
    for name in names:
        s3.put_object(Bucket=bucket, Key=name, Body=text.encode())


def copy(bucket: str, source: str, target: str) -> None:
    s3.copy_object(Bucket=bucket, Key=target, CopySource={"Bucket": bucket, "Key": source})


def damage(bucket: str, key: str, offset: str) -> None:
    body = bytearray(s3.get_object(Bucket=bucket, Key=key)["Body"].read())
    body[int(offset)] ^= 1
    s3.put_object(Bucket=bucket, Key=key, Body=bytes(body))


def strip(bucket: str) -> None:
    """Stores every object again, without its metadata."""
    for entry in listed("list_objects_v2", ["Contents"], Bucket=bucket):
        body = s3.get_object(Bucket=bucket, Key=entry["Key"])["Body"].read()
        s3.put_object(Bucket=bucket, Key=entry["Key"], Body=body)


def remove(bucket: str, *names: str) -> None:
    for name in names:
        s3.delete_object(Bucket=bucket, Key=name)


def sizes(bucket: str, prefix: str = "") -> None:
    for entry in listed("list_objects_v2", ["Contents"], Bucket=bucket, Prefix=prefix):
        print(entry["Size"])


def begin(bucket: str, *names: str) -> None:
    for name in names:
        s3.create_multipart_upload(Bucket=bucket, Key=name)


def size(bucket: str, key: str) -> None:
    print(s3.head_object(Bucket=bucket, Key=key)["ContentLength"])


def temporary() -> None:
    """Temporary keys, as the variables of the AWS tools."""
    sts = botocore.session.get_session().create_client(
        "sts", region, endpoint_url=url, aws_access_key_id=os.environ["SBK_S3_ACCESS_KEY"],
        aws_secret_access_key=os.environ["SBK_S3_SECRET_KEY"])
    login = sts.assume_role(RoleArn="arn:minio:iam:::role/test", RoleSessionName="test")
    print("AWS_ACCESS_KEY_ID={AccessKeyId} AWS_SECRET_ACCESS_KEY={SecretAccessKey} "
          "AWS_SESSION_TOKEN={SessionToken}".format(**login["Credentials"]))


COMMANDS = [buckets, keys, versions, uploads, objects, create, put, copy, damage, strip, begin,
            remove, sizes, size, temporary]
{each.__name__: each for each in COMMANDS}[command](*arguments)
