/* Compiled into libcurl 7.88, whose own check of a certificate compares only DNS names. A BMC is
 * often reached by its address. */
#pragma once

#include "inet_pton.h"

/* Whether the host is an IP address that is among the certificate's alternative names. */
static bool names_address(const CERT_CONTEXT *certificate, const char *host) {
    BYTE address[16];
    DWORD length = Curl_inet_pton(AF_INET, host, address) == 1    ? 4
                   : Curl_inet_pton(AF_INET6, host, address) == 1 ? 16
                                                                  : 0;
    const CERT_INFO *info = certificate->pCertInfo;
    const CERT_EXTENSION *found =
        CertFindExtension(szOID_SUBJECT_ALT_NAME2, info->cExtension, info->rgExtension);
    CERT_ALT_NAME_INFO *names;
    DWORD size;
    if (!length || !found ||
        !CryptDecodeObjectEx(X509_ASN_ENCODING, szOID_SUBJECT_ALT_NAME2, found->Value.pbData,
                             found->Value.cbData, CRYPT_DECODE_ALLOC_FLAG, NULL, &names, &size))
        return false;
    bool is_named = false;
    for (DWORD i = 0; i < names->cAltEntry; i++) {
        const CERT_ALT_NAME_ENTRY *name = &names->rgAltEntry[i];
        is_named |= name->dwAltNameChoice == CERT_ALT_NAME_IP_ADDRESS &&
                    name->IPAddress.cbData == length &&
                    memcmp(name->IPAddress.pbData, address, length) == 0;
    }
    LocalFree(names);
    return is_named;
}
